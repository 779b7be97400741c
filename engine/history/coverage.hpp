#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "engine/rows/row.hpp"

namespace deltamatch {

/// Some numbers, as the ranges that they cluster in. It may have numbers that were never added, but never
/// lacks one.
struct Ranges {
  struct Range {
    std::int64_t first, last;
  };

  /// Joins the ranges that come within `gap` of each other.
  void add(Range range, std::uint64_t gap);
  [[nodiscard]] bool overlaps(std::int64_t first, std::int64_t last) const {
    const auto found = std::ranges::lower_bound(sorted, first, {}, &Range::last);
    return found != sorted.end() && found->first <= last;
  }

  std::vector<Range> sorted;
};

/// The times and the trade dates that some rows have. Unlike with their horizon, one row with a mistyped year
/// does not make them seem to cover all the years between.
struct Coverage {
  /// For rows of which only the horizon is known.
  static Coverage up_to(const Horizon& horizon);

  void include(std::int64_t time, std::int64_t date);
  void include(const Coverage& other);
  [[nodiscard]] bool reaches(const Row& row) const {
    return (row.has_time && times.overlaps(row.time, row.time)) ||
           (row.has_date && dates.overlaps(row.date, row.date));
  }
  [[nodiscard]] Horizon horizon() const;

  Ranges times, dates;
};

}  // namespace deltamatch
