#include "reconcile/matching.hpp"

#include <algorithm>
#include <numeric>

namespace deltamatch {
namespace {

/// The points not yet struck out. No edge is ever listed, since look-alike rows have a quadratic number of
/// them.
class Remaining {
 public:
  explicit Remaining(std::span<const Point> points) : points_(points), next_(points.size() + 1) {
    std::iota(next_.begin(), next_.end(), 0);
  }

  void strike(std::size_t point) { next_[point] = point + 1; }

  /// The first that is inside `box` and not below `from`.
  std::size_t first_in(const Box& box, Point from) {
    for (;;) {
      const std::size_t at =
          first_from(static_cast<std::size_t>(std::ranges::lower_bound(points_, from) - points_.begin()));
      if (at == points_.size()) return kUnpaired;
      from = points_[at];
      std::size_t axis = 0;
      while (axis < from.size() && from[axis] >= box.low[axis] && from[axis] <= box.high[axis]) ++axis;
      if (axis == from.size()) return at;
      // Leap to the lowest point that could be inside.
      if (from[axis] > box.high[axis]) {
        if (axis == 0) return kUnpaired;
        ++from[axis - 1];
      }
      for (; axis < from.size(); ++axis) from[axis] = box.low[axis];
    }
  }

 private:
  std::size_t first_from(std::size_t at) {
    while (next_[at] != at) at = next_[at] = next_[next_[at]];
    return at;
  }

  std::span<const Point> points_;
  std::vector<std::size_t> next_;
};

/// Augmenting paths, depth first with a look ahead for a free point.
class Pairer {
 public:
  Pairer(std::span<const Box> boxes, std::span<const Point> points, std::span<const Place> places,
         std::span<std::size_t> partners)
      : boxes_(boxes),
        points_(points),
        places_(places),
        partners_(partners),
        holders_(points.size(), kUnpaired),
        free_(points) {
    for (std::size_t box = 0; box < boxes.size(); ++box) {
      if (partners[box] != kUnpaired) join(box, partners[box]);
    }
  }

  void run() {
    for (bool grew = true; grew;) {
      grew = false;
      Remaining unvisited(points_);
      for (std::size_t box = 0; box < boxes_.size(); ++box)
        grew = (partners_[box] == kUnpaired && augment(box, unvisited)) || grew;
    }
  }

 private:
  void join(std::size_t box, std::size_t point) {
    partners_[box] = point;
    holders_[point] = box;
    free_.strike(point);
  }

  /// Among the first so many prices and dates, which keeps the choice from being a scan.
  std::size_t earliest_free(const Box& box) {
    constexpr int kMostCompared = 64;
    std::size_t best = kUnpaired;
    Point from = box.low;
    for (int compared = 0; compared < kMostCompared; ++compared) {
      const std::size_t found = free_.first_in(box, from);
      if (found == kUnpaired) break;
      if (best == kUnpaired || places_[found] < places_[best]) best = found;
      from = {points_[found][0], points_[found][1], points_[found][2] + 1, box.low[3]};
    }
    return best;
  }

  bool augment(std::size_t start, Remaining& unvisited) {
    std::vector<std::size_t> path{start};
    std::size_t point = earliest_free(boxes_[start]);
    while (point == kUnpaired && !path.empty()) {
      const std::size_t held = unvisited.first_in(boxes_[path.back()], boxes_[path.back()].low);
      if (held == kUnpaired) {
        path.pop_back();
        continue;
      }
      unvisited.strike(held);
      if (std::size_t holder = holders_[held]; holder != path.back())
        point = earliest_free(boxes_[path.emplace_back(holder)]);
    }
    if (point == kUnpaired) return false;
    for (; !path.empty(); path.pop_back()) {
      const std::size_t given_up = partners_[path.back()];
      unvisited.strike(point);
      join(path.back(), std::exchange(point, given_up));
    }
    return true;
  }

  std::span<const Box> boxes_;
  std::span<const Point> points_;
  std::span<const Place> places_;
  std::span<std::size_t> partners_;
  std::vector<std::size_t> holders_;
  Remaining free_;
};

}  // namespace

void pair_most(std::span<const Box> boxes, std::span<const Point> points, std::span<const Place> places,
               std::span<std::size_t> partners) {
  Pairer(boxes, points, places, partners).run();
}

}  // namespace deltamatch
