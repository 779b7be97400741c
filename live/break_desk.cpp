// The other side's statements, and the breaks against them.
#include "live/live_store.hpp"

namespace deltamatch {

std::vector<BreakChange> LiveStore::rebuild_breaks() {
  writer_.sync();
  return reconciler_.rebuild(folder);
}

void LiveStore::record_other(Commit other, absl::FunctionRef<std::vector<BreakChange>()> effect) {
  writer_.record_other(std::move(other));
  publisher_.break_changes = effect();
  stage(writer_.commits().back().time);
}

Receipt LiveStore::book_statement(std::span<Block> blocks, OnReject on_reject) {
  Receipt receipt;
  write([&] {
    Core& theirs = reconciler_.statements->theirs;
    const Seq before = writer_.core().version();
    theirs.play({}, before);
    receipt = prepare(theirs, blocks, on_reject);
    if (on_reject == OnReject::kRefuseAll && !receipt.rejects.empty()) return;
    Commit commit;
    commit.rejects = receipt.late_rejects;
    reconciler_.statements->record_batch(before, commit);
    theirs.apply();
    if (receipt.accepted == 0) return;
    record_other(std::move(commit), [&] {
      return reconciler_.is_running() ? reconciler_.after_batch(theirs, true) : rebuild_breaks();
    });
  });
  return receipt;
}

Seq LiveStore::resolve(const std::vector<Seq>& breaks, bool is_pair, const std::string& reason,
                       const std::optional<std::vector<Finding>>& seen) {
  Resolution resolution;
  std::exception_ptr refusal;
  write([&] {
    try {
      resolution = reconciler_.resolution_of(breaks, is_pair);
      if (seen) reconciler_.require_as_seen(breaks, *seen);
    } catch (const Reconciler::NotOpen&) {
      refusal = std::current_exception();
      return;
    }
    resolution.seq = writer_.core().version() + 1;
    resolution.reason = reason;
    Commit commit;
    commit.reconciling = Statements::record_of(resolution);
    record_other(std::move(commit), [&] { return reconciler_.after_resolution(resolution); });
  });
  if (refusal) std::rethrow_exception(refusal);
  return resolution.seq;
}

void LiveStore::set_rules(const Rules& rules) {
  write([&] {
    Commit commit;
    commit.reconciling = Statements::record_of(rules);
    if (commit.reconciling != Statements::record_of(reconciler_.statements->rules))
      record_other(std::move(commit), [&] { return rebuild_breaks(); });
  });
}

std::pair<std::vector<Finding>, Seq> LiveStore::breaks() {
  std::vector<Finding> open;
  const Seq version = writer_.exclusively([&] {
    open = reconciler_.open_breaks();
    return publisher_.version();
  });
  sort_findings(open);
  return {std::move(open), version};
}

}  // namespace deltamatch
