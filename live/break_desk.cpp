#include "live/live_writer.hpp"

namespace deltamatch {
namespace {

/// Journals and stages a change that is not to our rows. `effect` says what it did to the breaks.
void record_other(LiveWriter& live, Commit other, absl::FunctionRef<std::vector<BreakChange>()> effect) {
  live.store.record_other(std::move(other));
  live.stage(live.store.commits().back().time, effect());
}

std::vector<BreakChange> rebuild_breaks(LiveWriter& live) {
  live.store.sync();
  return live.reconciler.rebuild(live.folder);
}

}  // namespace

void BreakDesk::book_statement(Booking& statement) {
  Reconciler& reconciler = writer_.reconciler;
  writer_.write([&] {
    Core& theirs = reconciler.statements->theirs;
    const Seq before = writer_.store.core().version();
    theirs.playback.play({}, before);
    if (!prepare_booking(theirs, statement)) return;
    Commit commit;
    commit.rejects = statement.receipt.late_rejects;
    reconciler.statements->record_batch(before, commit);
    theirs.apply();
    if (statement.receipt.accepted == 0) return;
    record_other(writer_, std::move(commit), [&] {
      return reconciler.is_running() ? reconciler.after_batch(theirs, true) : rebuild_breaks(writer_);
    });
  });
}

Seq BreakDesk::resolve(const std::vector<Seq>& breaks, bool is_pair, const std::string& reason,
                       const std::optional<std::vector<Break>>& seen) {
  Reconciler& reconciler = writer_.reconciler;
  Resolution resolution;
  std::exception_ptr refusal;
  writer_.write([&] {
    try {
      resolution = reconciler.resolution_of(breaks, is_pair);
      if (seen) reconciler.require_as_seen(breaks, *seen);
    } catch (const NotOpen&) {
      refusal = std::current_exception();
      return;
    }
    resolution.seq = writer_.store.core().version() + 1;
    resolution.reason = reason;
    Commit commit;
    commit.reconciling = Statements::record_of(resolution);
    record_other(writer_, std::move(commit), [&] { return reconciler.after_resolution(resolution); });
  });
  if (refusal) std::rethrow_exception(refusal);
  return resolution.seq;
}

void BreakDesk::set_rules(const Rules& rules) {
  writer_.write([&] {
    Commit commit;
    commit.reconciling = Statements::record_of(rules);
    if (commit.reconciling != Statements::record_of(writer_.reconciler.statements->rules))
      record_other(writer_, std::move(commit), [&] { return rebuild_breaks(writer_); });
  });
}

}  // namespace deltamatch
