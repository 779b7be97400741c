#include "engine/changes.hpp"

#include <algorithm>

namespace deltamatch {
namespace {

/// One side of a change, not yet turned into text.
struct Half {
  Seq seq;
  bool after;
  Slot slot;
  const Lot* lot;
};

std::vector<Change> join(std::vector<Half> halves, const DailyTable& daily) {
  std::sort(halves.begin(), halves.end(), [](const Half& left, const Half& right) {
    return std::pair(left.seq, left.after) < std::pair(right.seq, right.after);
  });
  const auto view = [&](const Half& half) {
    return half.lot != nullptr ? unmatched_view(*half.lot, daily) : daily.view(half.slot);
  };
  std::vector<Change> changes;
  for (std::size_t i = 0; i < halves.size(); ++i) {
    const Half& half = halves[i];
    if (i + 1 < halves.size() && halves[i + 1].seq == half.seq &&
        same_fields(view(half), view(halves[i + 1]))) {
      ++i;
      continue;
    }
    if (changes.empty() || changes.back().seq != half.seq) changes.push_back({half.seq, {}, {}});
    (half.after ? changes.back().after : changes.back().before) =
        to_trade(half.seq, view(half), daily.attributes);
  }
  return changes;
}

/// A slot's events alternate, so it stood before if the first is a removal, and stands if the last is not.
std::vector<Half> net_lots(const std::vector<LotEvent>& events, const DailyTable& daily) {
  std::vector<const LotEvent*> by_slot;
  by_slot.reserve(events.size());
  for (const LotEvent& event : events) by_slot.push_back(&event);
  std::sort(by_slot.begin(), by_slot.end(), [](const LotEvent* left, const LotEvent* right) {
    return std::pair(left->lot.slot, left) < std::pair(right->lot.slot, right);
  });
  std::vector<Half> halves;
  for (std::size_t i = 0; i < by_slot.size(); ++i) {
    const auto& [lot, added] = *by_slot[i];
    const bool first = i == 0 || by_slot[i - 1]->lot.slot != lot.slot;
    const bool last = i + 1 == by_slot.size() || by_slot[i + 1]->lot.slot != lot.slot;
    if (added ? last : first) halves.push_back({daily[lot.slot].seq, added, lot.slot, &lot});
  }
  return halves;
}

}  // namespace

void ChangeLog::note(const Staged& batch) {
  for (const Move& move : batch.entered) entered_.push_back(move.slot);
  for (const Move& move : batch.entered_actions) entered_.push_back(move.slot);
  for (const Move& move : batch.withdrawn) withdrawn_.push_back(move.slot);
}

ChangeSet ChangeLog::take(const DailyTable& daily, Seq version) {
  std::sort(entered_.begin(), entered_.end());
  std::sort(withdrawn_.begin(), withdrawn_.end());
  std::vector<Half> trades;
  const auto add_net = [&](const std::vector<Slot>& slots, const std::vector<Slot>& undone, bool after) {
    for (const Slot slot : slots) {
      if (!std::binary_search(undone.begin(), undone.end(), slot))
        trades.push_back({daily[slot].seq, after, slot, nullptr});
    }
  };
  add_net(withdrawn_, entered_, false);
  add_net(entered_, withdrawn_, true);
  ChangeSet changes{version, join(std::move(trades), daily), join(net_lots(lots_, daily), daily)};
  entered_.clear();
  withdrawn_.clear();
  lots_.clear();
  return changes;
}

}  // namespace deltamatch
