#include "engine/history/coverage.hpp"

namespace deltamatch {
namespace {

/// Enough to bridge a long weekend, so that years of history are a few ranges.
constexpr std::uint64_t kDaysBridged = 5;
constexpr std::uint64_t kNanosBridged = kDaysBridged * 86'400'000'000'000;

bool is_apart(std::int64_t earlier, std::int64_t later, std::uint64_t gap) {
  return earlier<later&& static_cast<std::uint64_t>(later) - static_cast<std::uint64_t>(earlier)> gap;
}

}  // namespace

void Ranges::add(Range range, std::uint64_t gap) {
  const auto first = std::ranges::partition_point(
      sorted, [&](const Range& known) { return is_apart(known.last, range.first, gap); });
  auto end = first;
  for (; end != sorted.end() && !is_apart(range.last, end->first, gap); ++end)
    range = {std::min(range.first, end->first), std::max(range.last, end->last)};
  if (first == end) return void(sorted.insert(first, range));
  *first = range;
  sorted.erase(first + 1, end);
}

Coverage Coverage::up_to(const Horizon& horizon) {
  return {{{{Horizon().time, horizon.time}}}, {{{Horizon().date, horizon.date}}}};
}

void Coverage::include(std::int64_t time, std::int64_t date) {
  times.add({time, time}, kNanosBridged);
  dates.add({date, date}, kDaysBridged);
}

void Coverage::include(const Coverage& other) {
  for (const Ranges::Range range : other.times.sorted) times.add(range, kNanosBridged);
  for (const Ranges::Range range : other.dates.sorted) dates.add(range, kDaysBridged);
}

Horizon Coverage::horizon() const {
  return times.sorted.empty() ? Horizon() : Horizon{times.sorted.back().last, dates.sorted.back().last};
}

}  // namespace deltamatch
