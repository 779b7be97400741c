#include "feeds/live/reconciler.hpp"

#include <fmt/format.h>

#include <set>

#include "store/reader.hpp"

namespace deltamatch {

std::vector<BreakChange> Reconciler::rebuild(const Path& folder) {
  live_.reset();
  Reader reader(file_system(nullptr), folder, {});
  statements = std::make_unique<Statements>(reader.stored, reader.version);
  std::vector<Finding> before;
  for (auto& [seq, found] : std::exchange(breaks_, {})) before.push_back(std::move(found));
  std::vector<Finding> after;
  if (statements->has_rows) {
    live_.emplace(statements->rules_above(reader.stored.manifest.floor));
    live_->take_all(core_of(reader.engine_for("daily", {})), false);
    live_->take_all(statements->theirs, true);
    for (const Resolution& resolution : statements->resolutions) live_->resolve(resolution);
    for (BreakChange& change : settle()) after.push_back(std::move(*change.after));
  }
  statements->theirs.forget_up_to(reader.stored.manifest.floor);
  return changes_between(before, after);
}

std::vector<BreakChange> Reconciler::settle() {
  std::vector<BreakChange> changes;
  for (auto& [seq, after] : live_->settle()) {
    auto held = breaks_.extract(seq);
    if (after) breaks_[seq] = *after;
    changes.push_back({held ? std::optional(std::move(held.mapped())) : std::nullopt, std::move(after)});
  }
  return changes;
}

std::vector<BreakChange> Reconciler::after_batch(const Core& core, bool theirs) {
  if (!live_) return {};
  live_->take_batch(core, theirs);
  return settle();
}

std::vector<BreakChange> Reconciler::after_resolution(const Resolution& resolution) {
  live_->resolve(resolution);
  return settle();
}

Resolution Reconciler::resolution_of(const std::vector<Seq>& breaks, bool is_pair) const {
  Resolution resolution;
  resolution.is_pair = is_pair;
  for (const Seq seq : std::set(breaks.begin(), breaks.end())) {
    const auto open = breaks_.find(seq);
    if (open == breaks_.end()) throw NotOpen(fmt::format("no open break has the seq {}", seq));
    const Finding& found = open->second;
    for (const auto* rows : {&found.ours, &found.theirs})
      resolution.rows.insert(resolution.rows.end(), rows->begin(), rows->end());
    for (const auto& [ids, more] : {std::pair(&resolution.ours_ids, &found.cells[Finding::kFirstFigure - 2]),
                                    {&resolution.theirs_ids, &found.cells[Finding::kFirstFigure - 1]}})
      ids->append(ids->empty() || more->empty() ? "" : ";").append(*more);
  }
  if (is_pair && (resolution.ours_ids.empty() || resolution.theirs_ids.empty()))
    throw NotOpen("a pair needs rows of both sides");
  return resolution;
}

}  // namespace deltamatch
