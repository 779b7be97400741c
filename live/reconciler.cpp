#include "live/reconciler.hpp"

#include <fmt/format.h>

#include <set>

#include "reconcile/break_text.hpp"
#include "store/reader.hpp"

namespace deltamatch {

std::vector<BreakChange> Reconciler::rebuild(const Path& folder) {
  const std::vector<Break> before = open_breaks();
  live_.reset();
  Reader reader(file_system(nullptr), folder, {});
  statements = std::make_unique<Statements>(reader.stored, reader.version);

  if (statements->has_rows) {
    live_.emplace(statements->rules_above(reader.stored.manifest.floor));
    live_->take_all(core_of(reader.engine_for("daily", {})), false);
    live_->take_all(statements->theirs, true);
    for (const Resolution& resolution : statements->resolutions) live_->resolve(resolution);
    live_->update();
  }
  statements->theirs.policy().floor = reader.stored.manifest.floor;
  return changes_between(before, open_breaks());
}

std::vector<Break> Reconciler::open_breaks() const {
  std::vector<Break> open;
  if (!live_) return open;
  open.reserve(live_->breaks().size());
  for (const auto& [seq, found] : live_->breaks()) open.push_back(found);
  return open;
}

std::vector<BreakChange> Reconciler::after_batch(const Core& core, bool theirs) {
  if (!live_) return {};
  live_->take_batch(core, theirs);
  return live_->update();
}

std::vector<BreakChange> Reconciler::after_resolution(const Resolution& resolution) {
  live_->resolve(resolution);
  return live_->update();
}

void Reconciler::require_as_seen(const std::vector<Seq>& breaks, const std::vector<Break>& seen) const {
  std::set<Seq> changed(breaks.begin(), breaks.end());
  for (const Break& then : seen) {
    if (live_ && changed.contains(then.seq) && cells_of(live_->breaks().at(then.seq)) == cells_of(then))
      changed.erase(then.seq);
  }
  if (!changed.empty())
    throw NotOpen(fmt::format("the break with the seq {} has changed since that version", *changed.begin()));
}

Resolution Reconciler::resolution_of(const std::vector<Seq>& breaks, bool is_pair) const {
  Resolution resolution;
  resolution.is_pair = is_pair;
  for (const Seq seq : std::set(breaks.begin(), breaks.end())) {
    if (!live_ || !live_->breaks().contains(seq))
      throw NotOpen(fmt::format("no open break has the seq {}", seq));
    const Break& found = live_->breaks().at(seq);
    for (const auto& [leg, ids] :
         {std::pair(&found.ours, &resolution.ours_ids), {&found.theirs, &resolution.theirs_ids}}) {
      resolution.rows.insert(resolution.rows.end(), leg->rows.begin(), leg->rows.end());
      ids->append(ids->empty() || leg->ids.empty() ? "" : ";").append(joined_ids(leg->ids));
    }
  }
  if (is_pair && (resolution.ours_ids.empty() || resolution.theirs_ids.empty()))
    throw NotOpen("a pair needs rows of both sides");
  return resolution;
}

}  // namespace deltamatch
