#include "engine/daily/waiting_edits.hpp"

namespace deltamatch {
namespace {

std::size_t place_of(std::string_view name, const Identifiers& identifiers) {
  return absl::HashOf(name, identifiers.hash());
}

Identifiers demands_of(const TradeView& edit) {
  return {edit, required_identifiers(edit)};
}

}  // namespace

void WaitingEdits::unfile(std::size_t place, Slot edit) {
  const auto found = filed_.find(place);
  found->second.erase(edit);
  if (found->second.empty()) filed_.erase(found);
}

void WaitingEdits::add(Slot edit) {
  const TradeView row = daily_.view(edit);
  const Identifiers demands = demands_of(row);
  const std::size_t place = place_of(row.target(), demands);
  masks_used_ |= 1U << demands.mask;
  names_.insert(hash_text(row.target()));
  file(place, edit);
  undo_.record([this, place, edit] { unfile(place, edit); });
}

bool WaitingEdits::remove(Slot edit) {
  const TradeView row = daily_.view(edit);
  const auto found = filed_.find(place_of(row.target(), demands_of(row)));
  if (found == filed_.end() || !found->second.contains(edit)) return false;
  unfile(found->first, edit);
  return true;
}

void WaitingEdits::take(std::string_view name, const TradeView& state, std::vector<Slot>& taken) {
  for (unsigned mask = 0; masks_used_ >> mask != 0; ++mask) {
    if ((masks_used_ >> mask & 1U) == 0) continue;
    const Identifiers offered(state, mask);
    const std::size_t place = place_of(name, offered);
    const auto found = filed_.find(place);
    if (found == filed_.end()) continue;
    for (const Slot edit : std::vector(found->second.begin(), found->second.end())) {
      const TradeView row = daily_.view(edit);
      if (row.target() != name || demands_of(row) != offered) continue;
      unfile(place, edit);
      undo_.record([this, place, edit] { file(place, edit); });
      taken.push_back(edit);
    }
  }
}

std::optional<Slot> WaitingEdits::newest_like(const TradeView& edit) const {
  const auto found = filed_.find(place_of(edit.target(), demands_of(edit)));
  return found == filed_.end() ? std::nullopt : std::optional(*found->second.rbegin());
}

}  // namespace deltamatch
