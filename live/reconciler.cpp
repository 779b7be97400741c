#include "live/reconciler.hpp"

#include <malloc.h>

namespace deltamatch {

Reconciler::Reconciler(Writer& store, Path folder) : store_(store), folder_(std::move(folder)) {
  Stored files = stored();
  const Seq version = files.resolve({});
  records_ = DeskRecords(files, version);
  if (!records_.has_statements) return;
  pending_edits_ = Statements(files, version, {.first_date = std::numeric_limits<std::int64_t>::max()})
                       .theirs.pending()
                       .size();
  start();
}

Stored Reconciler::stored() {
  store_.sync();
  return {file_system(nullptr), folder_, false};
}

std::vector<BreakChange> Reconciler::start() {
  const std::vector<Break> before = kept ? kept->in_table_order() : std::vector<Break>();
  kept.reset();
  Stored files = stored();
  kept = std::make_unique<KeptBreaks>(files, store_.core().version(), store_.core(), false);
  return changes_between(before, kept->in_table_order());
}

std::vector<BreakChange> Reconciler::update() {
  return kept->update({store_.core(), [&](const Statements::Wanted& wanted) {
                         Stored files = stored();
                         return std::make_unique<Statements>(files, store_.core().version(), wanted);
                       }});
}

std::vector<BreakChange> Reconciler::after_batch() {
  if (!kept) return {};
  kept->take_batch(store_.core(), false);
  return update();
}

std::vector<BreakChange> Reconciler::after_record(const Commit& commit, const Core* side) {
  const auto kind = static_cast<RecordKind>(commit.reconciling.front());
  if (!kept) records_.play(commit);
  if (!kept || kind == RecordKind::kRules || kind == RecordKind::kCounterparties)
    return records().has_statements ? start() : std::vector<BreakChange>();
  if (side != nullptr) kept->take_batch(*side, side != &store_.core());
  kept->take_record(commit);
  return update();
}

std::vector<BreakChange> Reconciler::after_vacuum() {
  pending_edits_ = their_pending_edits();
  statements_.reset();
  if (!kept) return {};
  kept->forget_up_to(store_.manifest().floor);
  return update();
}

void Reconciler::after_roll() {
  pending_edits_ = their_pending_edits();
  statements_.reset();
  if (!kept) return;
  kept->let_go();
  // What was let go is in many small pieces, which the allocator would otherwise keep.
  malloc_trim(0);
}

Statements& Reconciler::statements_from(std::int64_t date) {
  if (statements_ && statements_->first_date <= date) return *statements_;
  statements_.reset();
  Stored files = stored();
  const std::int64_t first_date =
      kept ? std::min(date, kept->latest_statement_date()) : Statements::Wanted().first_date;
  return *(statements_ = std::make_unique<Statements>(files, store_.core().version(),
                                                      Statements::Wanted{.first_date = first_date}));
}

}  // namespace deltamatch
