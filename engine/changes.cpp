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

void join(std::vector<Half> halves, const DailyTable& daily, TakeChange take) {
  std::ranges::sort(halves, {}, [](const Half& half) { return 2 * half.seq + static_cast<Seq>(half.after); });
  const auto view = [&](const Half& half) {
    return half.lot != nullptr ? unmatched_view(*half.lot, daily) : daily.view(half.slot);
  };
  for (std::size_t i = 0; i < halves.size(); ++i) {
    constexpr std::size_t kAhead = 8;
    if (i + kAhead < halves.size()) {
      prefetch(daily[halves[i + kAhead].slot].tail);
      daily.keys.prefetch(daily[halves[i + kAhead].slot].key);
    }
    const Half& half = halves[i];
    const TradeView row = view(half);
    if (i + 1 == halves.size() || halves[i + 1].seq != half.seq) {
      take(half.seq, half.after ? nullptr : &row, half.after ? &row : nullptr);
    } else if (const TradeView after = view(halves[++i]);
               row.quantity != after.quantity || !same_fields(row, after)) {
      take(half.seq, &row, &after);
    }
  }
}

/// A slot's events alternate, so it stood before if the first is a removal, and stands if the last is not.
std::vector<Half> net_lots(const std::vector<LotEvent>& events, const DailyTable& daily) {
  std::vector<std::pair<Slot, const LotEvent*>> by_slot;
  by_slot.reserve(events.size());
  for (const LotEvent& event : events) by_slot.emplace_back(event.lot.slot, &event);
  std::ranges::sort(by_slot);
  std::vector<Half> halves;
  for (std::size_t i = 0; i < by_slot.size(); ++i) {
    const auto& [lot, added] = *by_slot[i].second;
    const bool first = i == 0 || by_slot[i - 1].first != lot.slot;
    const bool last = i + 1 == by_slot.size() || by_slot[i + 1].first != lot.slot;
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

void ChangeLog::net_unmatched(const DailyTable& daily, TakeChange take) const {
  join(net_lots(effects.lots, daily), daily, take);
}

void ChangeLog::net_trades(const DailyTable& daily, TakeChange take) {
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
  join(std::move(trades), daily, take);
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
  const auto into = [&daily](std::vector<Change>& list) {
    return [&daily, &list](Seq seq, const TradeView* before, const TradeView* after) {
      Change& change = list.emplace_back(Change{seq, {}, {}});
      if (before != nullptr) change.before = to_trade(seq, *before, daily.attributes);
      if (after != nullptr) change.after = to_trade(seq, *after, daily.attributes);
    };
  };
  ChangeSet changes{version, {}, {}};
  net_trades(daily, into(changes.trades));
  net_unmatched(daily, into(changes.unmatched));
  clear();
  return changes;
}

}  // namespace deltamatch
