#pragma once

#include "deltamatch/live_store.hpp"
#include "reconcile/live_breaks.hpp"
#include "store/statements.hpp"

namespace deltamatch {

/// The writer's side of a live reconciliation. A store with no statement pays nothing for it.
class Reconciler {
 public:
  using NotOpen = BreakDesk::NotOpen;

  /// Starts from the store's files, which must be synced: at first, and after a change that reaches every
  /// row.
  std::vector<BreakChange> rebuild(const Path& folder);

  [[nodiscard]] bool is_running() const { return live_.has_value(); }
  /// What the batch that one side has just applied did to the breaks.
  std::vector<BreakChange> after_batch(const Core& core, bool theirs);
  std::vector<BreakChange> after_resolution(const Resolution& resolution);
  /// Of the rows of these open breaks. Throws `NotOpen`.
  [[nodiscard]] Resolution resolution_of(const std::vector<Seq>& breaks, bool is_pair) const;
  /// Throws `NotOpen` if one of these open breaks has other rows or figures than it has in `seen`.
  void require_as_seen(const std::vector<Seq>& breaks, const std::vector<Break>& seen) const;

  [[nodiscard]] std::vector<Break> open_breaks() const;
  [[nodiscard]] std::size_t break_count() const { return live_ ? live_->breaks().size() : 0; }
  std::unique_ptr<Statements> statements;

 private:
  std::optional<LiveBreaks> live_;
};

}  // namespace deltamatch
