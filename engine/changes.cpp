#include "engine/changes.hpp"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>

#include "values/invariant.hpp"

namespace deltamatch {
namespace {

/// One side of a change, not yet turned into text.
struct Half {
  Seq seq;
  bool after;
  Slot slot;
  const Lot* lot;
};

TradeView view_of(const Half& half, const DailyTable& daily) {
  return half.lot != nullptr ? unmatched_view(*half.lot, daily) : daily.view(half.slot);
}

/// Calls `take(before, after)` for each row that differs, with null for a side that it lacks.
template <class Take>
void join(std::vector<Half> halves, const DailyTable& daily, Take take) {
  const auto place = [](const Half& half) { return 2 * half.seq + static_cast<Seq>(half.after); };
  if (!std::ranges::is_sorted(halves, {}, place)) std::ranges::sort(halves, {}, place);
  const auto ask_for_text = [&](std::size_t later) {
    prefetch(daily[halves[later].slot].tail);
    daily.keys.prefetch(daily[halves[later].slot].key);
  };
  for (std::size_t i = 0; i < halves.size(); ++i) {
    ask_ahead(i, halves.size(), ask_for_text);
    const Half& half = halves[i];
    if (i + 1 == halves.size() || halves[i + 1].seq != half.seq) {
      take(half.after ? nullptr : &half, half.after ? &half : nullptr);
      continue;
    }
    const Half& after = halves[++i];
    ask_ahead(i, halves.size(), ask_for_text);
    const bool plainly_differs = half.lot != nullptr && half.lot->quantity != after.lot->quantity;
    if (plainly_differs || !same_fields(view_of(half, daily), view_of(after, daily))) take(&half, &after);
  }
}

/// A slot's events alternate, so it stood before if the first is a removal, and stands if the last is not.
std::vector<Half> net_lots(const std::vector<LotEvent>& events, const DailyTable& daily) {
  invariant(events.size() >> 32 == 0, "fewer than 2^32 lots come or go in a batch");
  // The slot, and below it the event's place.
  std::vector<std::uint64_t> by_slot;
  by_slot.reserve(events.size());
  for (const LotEvent& event : events)
    by_slot.push_back(std::uint64_t{event.lot.slot} << 32 | by_slot.size());
  boost::sort::spreadsort::integer_sort(by_slot.begin(), by_slot.end());
  std::vector<Half> halves;
  halves.reserve(events.size());
  for (std::size_t i = 0; i < by_slot.size(); ++i) {
    ask_ahead(i, by_slot.size(), [&](std::size_t later) { prefetch(&daily[by_slot[later] >> 32]); });
    const auto& [lot, added] = events[static_cast<std::uint32_t>(by_slot[i])];
    const bool first = i == 0 || by_slot[i - 1] >> 32 != lot.slot;
    const bool last = i + 1 == by_slot.size() || by_slot[i + 1] >> 32 != lot.slot;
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

void ChangeLog::net_unmatched(const DailyTable& daily, TakeLots take) const {
  join(net_lots(effects.lots, daily), daily, [&](const Half* before, const Half* after) {
    take((before != nullptr ? before : after)->seq, before != nullptr ? before->lot : nullptr,
         after != nullptr ? after->lot : nullptr);
  });
}

std::vector<std::int64_t> ChangeLog::match_dates() const {
  std::vector<std::int64_t> dates = effects.dates;
  std::ranges::sort(dates);
  dates.erase(std::unique(dates.begin(), dates.end()), dates.end());
  return dates;
}

void ChangeLog::clear() {
  entered_.clear();
  withdrawn_.clear();
  effects.lots.clear();
  effects.dates.clear();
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
  const auto to_changes = [&daily](std::vector<Half> halves) {
    const auto row = [&daily](const Half* half) {
      return half != nullptr ? std::optional(to_trade(half->seq, view_of(*half, daily), daily.attributes))
                             : std::nullopt;
    };
    std::vector<Change> changes;
    join(std::move(halves), daily, [&](const Half* before, const Half* after) {
      changes.push_back({(before != nullptr ? before : after)->seq, row(before), row(after)});
    });
    return changes;
  };
  ChangeSet changes{version, to_changes(std::move(trades)), to_changes(net_lots(effects.lots, daily))};
  clear();
  return changes;
}

}  // namespace deltamatch
