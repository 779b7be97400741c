#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/rows/row.hpp"

namespace deltamatch {

/// A quantity, a price, a trade date and a time.
using Point = std::array<Int128, 4>;

/// The points that one row would pair with, inclusive.
struct Box {
  Point low, high;
};

constexpr std::size_t kUnpaired = ~std::size_t{0};

/// Pairs as many boxes as can be, each with a point inside it. `partners` has each box's point, and may start
/// with some pairs: those boxes and points stay paired, though perhaps with others. Boxes choose in order,
/// and take the point with the earliest place. `points` are sorted.
void pair_most(std::span<const Box> boxes, std::span<const Point> points, std::span<const Place> places,
               std::span<std::size_t> partners);

}  // namespace deltamatch
