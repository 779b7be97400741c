#pragma once

#include "reconcile/breaks.hpp"

namespace deltamatch {

/// A break, with what is needed to explain it. It borrows its fills' text.
struct Finding {
  Finding() = default;
  explicit Finding(const Outcome& outcome);

  Break found;
  /// Ours if it is one row; and theirs as one, however many they are.
  std::array<std::optional<Fill>, 2> rows;
  /// Whether its rows are without a sure partner, and so may belong with those of other breaks.
  bool is_loose = false;
  /// Of a loose row: another of ours that paired is the same but for its id; other fills of their order
  /// paired.
  bool has_paired_twin = false, has_paired_order = false;

  /// Of an event: what would make our side agree; and their own row, if we have no such event.
  std::vector<Trade> to_agree;
  std::optional<Trade> their_event;
};

/// The rows that would make our side say what theirs does. Nothing if it is not plain which of ours is to
/// change.
std::vector<Trade> rows_to_accept(const Finding& finding, const Rules& rules);

Trade cancel_of(std::string_view id, const BookKey& book, Date date, const Rules& rules);
Trade cancel_of(const Fill& ours, const Rules& rules);
/// Gives `ours` each field in which `theirs` differs.
Trade amendment_to(const Fill& ours, const Fill& theirs, const Rules& rules);
Trade trade_like(const Fill& theirs);

/// Sets all three of its members for a cause.
void give_cause(Break& found, Break::Cause cause, std::vector<Trade> fixes);

constexpr auto kFixColumns = std::to_array<std::string_view>(
    {"action", "id", "ref", "time", "trade_date", "account", "symbol", "currency", "side", "quantity",
     "price", "fee", "multiplier", "order", "ratio", "underlying", "right", "strike"});
std::array<std::string, kFixColumns.size()> fix_cells(const Trade& fix);

}  // namespace deltamatch
