#pragma once

#include "deltamatch/breaks.hpp"
#include "deltamatch/replay.hpp"
#include "deltamatch/table.hpp"

namespace deltamatch {

struct Reconciliation {
  /// By account, symbol, currency, side and date. `pairs` is filled only if asked for.
  std::vector<Break> breaks;
  std::vector<Pair> pairs;
  /// How many trades of ours and of theirs took part.
  std::array<std::size_t, 2> rows{};
  /// By `Pass`. Positions that agree count as one to one.
  std::array<std::size_t, static_cast<std::size_t>(Pass::kNearMiss) + 1> pairs_by_pass{};
  /// Pairs that differ within tolerance, and by currency the sizes of their differences in cash and fees.
  std::size_t tolerated = 0;
  std::map<std::string, Total> tolerated_cash;
  /// What was left out, and why.
  std::vector<std::string> notes;
  /// With a counterparty: our rows after its latest statement date, which are not among the `breaks`.
  std::vector<Break> awaiting{};
};

struct ReconcileOptions {
  bool with_pairs = false;
  /// 0 is one for each processor. The result does not depend on it.
  unsigned threads = 0;
  /// Leaves out our other accounts. Its rules are not used: give those as the `rules`.
  const Counterparty* counterparty = nullptr;
  /// For an engine whose `Loader` is not finished: called before our lots are first needed, which is only for
  /// events.
  std::function<void()> finish_ours{};
};

/// For `Reading::undated`: a side whose rows all have this date is taken to have none.
constexpr Date kNoDate = std::chrono::year(1900) / 1 / 1;

/// Compares two sides' trades, each after its own edits. A column that one side lacks is left out, and so are
/// dates that a store has vacuumed; if the rules have no others, it throws an `InputError`.
Reconciliation reconcile(const Engine& ours, const Engine& theirs, Rules rules = {},
                         const ReconcileOptions& options = {});

/// Signed quantities, by account, symbol and currency.
using Holdings = std::map<std::array<std::string, 3>, Total>;

/// Closing legs that found nothing count too. An engine that is taken back to `until` can afterwards only be
/// read.
Holdings holdings_of(Engine& engine, std::optional<Time> until = {});
Holdings holdings_of(const Snapshot& snapshot);
/// A broker's open positions, from CSV or from a statement in sections. A row that cannot be read goes to the
/// summary's rejects. Throws an `InputError` if the file has no such table.
Holdings read_positions(const std::string& path, const Reading& reading, ReplaySummary& summary);

Reconciliation reconcile(const Holdings& ours, const Holdings& theirs, Rules rules = {});

/// The same with cost and lots. `name` is for the summary.
HeldPositions held_positions(Engine& engine, std::optional<Time> until = {});
HeldPositions held_positions(const Snapshot& snapshot);
HeldPositions read_held_positions(const std::string& name, ByteSource& bytes, const Reading& reading,
                                  ReplaySummary& summary);

struct PositionContext {
  /// Those that are open up to the positions' date, to explain them.
  std::span<const Break> trade_breaks{};
  /// For a fix: the start of that date.
  std::optional<Time> day{};
  const Counterparty* counterparty = nullptr;
};
/// Cost and lots are compared where they give them, to within the rules' `cash`.
Reconciliation reconcile_positions(const HeldPositions& ours, const HeldPositions& theirs, Rules rules = {},
                                   const PositionContext& context = {});

/// The breaks' suggested rows, each once, as input for our side.
Table fixes_table(const std::vector<Break>& breaks);
/// As `breaks_table`, with the columns that only a position has.
Table position_breaks_table(const std::vector<Break>& breaks);
Table awaiting_table(const std::vector<Break>& awaiting);
Table breaks_table(const std::vector<Break>& breaks);
Table pairs_table(const std::vector<Pair>& pairs);

/// One HTML file that needs nothing else, to read, print or forward. `summary` has a line for each thing to
/// say under the `verdict`.
void write_report(const Reconciliation& result, const std::vector<Reject>& rejects,
                  const std::string& verdict, bool is_clean, const std::vector<std::string>& summary,
                  Output& out);

}  // namespace deltamatch
