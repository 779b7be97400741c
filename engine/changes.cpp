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

TradeView view_of(const Half& half, const DailyTable& daily, std::string& attributes) {
  return half.lot != nullptr ? unmatched_view(*half.lot, daily, attributes) : daily.view(half.slot);
}

/// Calls `take(before, after)` for each row that differs, with null for a side that it lacks.
template <class Take>
void join(std::vector<Half> halves, const DailyTable& daily, Take take) {
  const auto place = [](const Half& half) { return 2 * half.seq + static_cast<Seq>(half.after); };
  if (!std::ranges::is_sorted(halves, {}, place)) std::ranges::sort(halves, {}, place);
  const auto ask_for_text = [&](std::size_t later) {
    daily.prefetch_tail(halves[later].slot);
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
    std::array<std::string, 2> attributes;
    if (plainly_differs ||
        !same_fields(view_of(half, daily, attributes[0]), view_of(after, daily, attributes[1])))
      take(&half, &after);
  }
}

/// A lot's changes in one book alternate, so it stood before if the first is a removal, and stands if the
/// last is not. `order` has those of each lot together, in the low half of its numbers.
template <class Same>
void add_net(std::span<const std::uint64_t> order, const std::vector<LotChange>& changes,
             const DailyTable& daily, Same is_same_lot, std::vector<Half>& halves) {
  for (std::size_t i = 0; i < order.size(); ++i) {
    ask_ahead(i, order.size(),
              [&](std::size_t later) { daily.prefetch_row(static_cast<Slot>(order[later] >> 32)); });
    const auto& [lot, added] = changes[static_cast<std::uint32_t>(order[i])];
    const bool first = i == 0 || !is_same_lot(order[i - 1], order[i]);
    const bool last = i + 1 == order.size() || !is_same_lot(order[i], order[i + 1]);
    if (added ? last : first) halves.push_back({seq_of(lot, daily), added, lot.slot, &lot});
  }
}

std::vector<Half> net_lots(const std::vector<LotChange>& changes, const DailyTable& daily) {
  invariant(changes.size() >> 32 == 0, "fewer than 2^32 lots come or go in a batch");
  // The slot, and below it the change's place. A slot has one lot, unless events have moved some.
  std::vector<std::uint64_t> unmoved;
  std::vector<std::uint64_t> moved;
  unmoved.reserve(changes.size());
  for (std::uint64_t at = 0; const LotChange& change : changes)
    (change.lot.seq == 0 ? unmoved : moved).push_back(std::uint64_t{change.lot.slot} << 32 | at++);
  std::vector<Half> halves;
  halves.reserve(changes.size());
  boost::sort::spreadsort::integer_sort(unmoved.begin(), unmoved.end());
  add_net(
      unmoved, changes, daily,
      [](std::uint64_t left, std::uint64_t right) { return (left ^ right) >> 32 == 0; }, halves);
  const auto identity = [&](std::uint64_t entry) {
    const Lot& lot = changes[static_cast<std::uint32_t>(entry)].lot;
    return std::tuple(lot.slot, lot.seq, book_of(lot, daily));
  };
  std::ranges::stable_sort(moved, {}, identity);
  add_net(
      moved, changes, daily,
      [&](std::uint64_t left, std::uint64_t right) { return identity(left) == identity(right); }, halves);
  return halves;
}

}  // namespace

void ChangeLog::note(const Staged& batch) {
  for (const Move& move : batch.entered) entered_.push_back(move.slot);
  for (const Move& move : batch.entered_events) entered_.push_back(move.slot);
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
  const auto add_standing = [&](const std::vector<Slot>& slots, const std::vector<Slot>& undone, bool after) {
    for (const Slot slot : slots) {
      if (!std::binary_search(undone.begin(), undone.end(), slot))
        trades.push_back({daily[slot].seq, after, slot, nullptr});
    }
  };
  add_standing(withdrawn_, entered_, false);
  add_standing(entered_, withdrawn_, true);
  const auto to_changes = [&daily](std::vector<Half> halves) {
    const auto row = [&daily](const Half* half) {
      std::string attributes;
      return half != nullptr
                 ? std::optional(to_trade(half->seq, view_of(*half, daily, attributes), daily.attributes))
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
