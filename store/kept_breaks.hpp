#pragma once

#include <deque>

#include "reconcile/live_breaks.hpp"
#include "store/statements.hpp"

namespace deltamatch {

/// A store's breaks, against all its counterparties. It holds the rows of the dates that are still open, and
/// reads older ones again when a change reaches them.
class KeptBreaks {
 public:
  /// Where rows that were let go come back from.
  struct Sides {
    /// It has matched, and can recall its history.
    Core& ours;
    std::function<std::unique_ptr<Statements>(const Statements::Wanted&)> theirs;
  };

  /// Goes through the store a day at a time, so that only one is in memory. `ours` is at `version`, with that
  /// day's rows. Without `keeps_awaiting`, it lets go of the accounts that no statement has named.
  KeptBreaks(Stored& stored, Seq version, Core& ours, bool keeps_awaiting);

  /// The batch that one side has just applied; or a commit that has no rows of theirs. `update` must follow.
  void take_batch(const Core& core, bool theirs);
  void take_record(const Commit& commit);
  void forget_up_to(const Horizon& floor);
  /// By `seq`.
  std::vector<BreakChange> update(const Sides& sides);
  void let_go();

  [[nodiscard]] const std::map<Seq, Break>& open() const { return open_; }
  [[nodiscard]] std::vector<Break> in_table_order() const;
  [[nodiscard]] std::vector<Break> awaiting() const;
  /// Of an open break.
  [[nodiscard]] std::vector<Trade> rows_to_accept(Seq seq);
  /// Which of `desks` an open break is against.
  [[nodiscard]] std::size_t desk_of(Seq seq);
  /// Of a pair or a write-off.
  [[nodiscard]] bool stands(Seq act) const;
  /// Of any account.
  [[nodiscard]] std::int64_t latest_statement_date() const;

  DeskRecords records;
  /// One for each counterparty, and then one for all other accounts.
  std::deque<LiveBreaks> desks;

 private:
  void take(const Core& core, Slot trade, bool theirs, bool is_back);
  [[nodiscard]] bool is_for(const LiveBreaks& desk, std::string_view account, bool theirs) const;
  void bring_back(const std::set<std::string>& symbols, const Sides& sides);
  void apply(const Act& act);
  void note_stated_dates();
  void note_texts(const Act& act);
  absl::btree_set<Seq> reconcile(Core& ours, bool asks_lots);

  const bool keeps_awaiting_;
  std::map<Seq, Break> open_;
  /// The notes and assignments that name each row, by their place among the acts.
  absl::flat_hash_map<Seq, std::vector<std::size_t>> texts_;
  absl::flat_hash_set<Seq> retexted_rows_;
  absl::btree_set<Seq> unshown_;
  /// Acts whose rows were not all in memory, and have been sent for.
  absl::flat_hash_set<Seq> unplaced_;
  std::set<std::string> wanted_;
};

}  // namespace deltamatch
