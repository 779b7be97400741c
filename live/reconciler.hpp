#pragma once

#include "store/kept_breaks.hpp"
#include "store/writer.hpp"

namespace deltamatch {

/// The writer's side of a live reconciliation. A store with no statement pays nothing for it. It is for the
/// writer's steps alone.
class Reconciler {
 public:
  Reconciler(Writer& store, Path folder);

  /// Each returns what it did to the breaks. The first is for a batch of ours that has just been matched.
  std::vector<BreakChange> after_batch();
  /// For a commit that is `reconciling`, and has just been recorded; `side` is whoever applied a batch in it,
  /// or null.
  std::vector<BreakChange> after_record(const Commit& commit, const Core* side);
  std::vector<BreakChange> after_vacuum();
  void after_roll();

  /// Their Daily Table, with at least the trades from this date on, and all their waiting edits.
  Statements& statements_from(std::int64_t date);
  [[nodiscard]] std::size_t their_pending_edits() const {
    return statements_ ? statements_->theirs.pending().size() : pending_edits_;
  }

  [[nodiscard]] DeskRecords& records() { return kept ? kept->records : records_; }
  /// Null until there is a statement.
  std::unique_ptr<KeptBreaks> kept;

 private:
  /// The store's files, with all that has been recorded.
  Stored stored();
  std::vector<BreakChange> start();
  std::vector<BreakChange> update();

  Writer& store_;
  const Path folder_;
  DeskRecords records_;
  /// Loaded by the day's first statement.
  std::unique_ptr<Statements> statements_;
  std::size_t pending_edits_ = 0;
};

}  // namespace deltamatch
