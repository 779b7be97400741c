#include "engine/delta/row_order.hpp"

#include <absl/container/inlined_vector.h>

#include <algorithm>

namespace deltamatch {
namespace {

using Ranks = absl::InlinedVector<RowRank, 4>;

Ranks sorted_ranks(std::span<const Slot> slots, const DailyTable& daily) {
  Ranks ranks;
  ranks.reserve(slots.size());
  for (std::size_t at = 0; at < slots.size(); ++at) {
    ask_ahead(at, slots.size(), [&](std::size_t later) { daily.prefetch_leg(slots[later]); });
    ranks.push_back(rank_of(slots[at], daily));
  }
  if (!std::ranges::is_sorted(ranks)) std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  return ranks;
}

/// A late row is seldom very late, so this looks back from the end in growing steps.
std::size_t index_near_end(const RowRank& rank, std::span<const Slot> rows, const DailyTable& daily) {
  std::size_t first = rows.size();
  std::size_t end = first;
  for (std::size_t step = 1; first > 0 && rank <= rank_of(rows[first - 1], daily); step *= 8) {
    end = first - 1;
    first -= std::min(step, first);
  }
  return first + index_of(rank, rows.subspan(first, end - first), daily);
}

}  // namespace

std::size_t index_of(const RowRank& rank, std::span<const Slot> rows, const DailyTable& daily) {
  const auto found =
      std::ranges::partition_point(rows, [&](Slot slot) { return rank_of(slot, daily) < rank; });
  return static_cast<std::size_t>(found - rows.begin());
}

Reordered put_in_order(std::span<Slot> rows, std::size_t ordered, std::span<const Slot> withdrawn,
                       const DailyTable& daily) {
  Ranks late = sorted_ranks(rows.subspan(ordered), daily);
  Ranks gone = sorted_ranks(withdrawn, daily);
  // Rows go to the back, from the last, and the gap that is left is closed at the end.
  std::size_t unread = ordered;
  std::size_t written = rows.size();
  // With no rows there is no address, and memmove must not be given null.
  const auto slide = [&](std::size_t from, std::size_t to, std::size_t count) {
    if (count > 0) std::memmove(&rows[to], &rows[from], count * sizeof(Slot));
  };
  while (!late.empty() || !gone.empty()) {
    const RowRank rank =
        std::max(late.empty() ? gone.back() : late.back(), gone.empty() ? late.back() : gone.back());
    const bool is_gone = !gone.empty() && gone.back() == rank;
    if (is_gone) gone.pop_back();
    if (!late.empty() && late.back() == rank) late.pop_back();
    const std::size_t at = index_near_end(rank, rows.first(unread), daily);
    const std::size_t after = at + static_cast<std::size_t>(at < unread && rows[at] == rank.second);
    written -= unread - after;
    slide(after, written, unread - after);
    unread = at;
    if (!is_gone) rows[--written] = rank.second;
  }
  slide(written, unread, rows.size() - written);
  return {unread, unread + rows.size() - written};
}

}  // namespace deltamatch
