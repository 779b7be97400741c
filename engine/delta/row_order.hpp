#pragma once

#include <span>

#include "engine/delta/crossing.hpp"

/// Keeps a book's rows in order without reading those that do not move.
namespace deltamatch {

/// Where `rank` is, or would go, among rows that are in order.
std::size_t index_of(const RowRank& rank, std::span<const Slot> rows, const DailyTable& daily);

struct Reordered {
  /// The rows before this are as they were.
  std::size_t first_changed;
  std::size_t size;
};

/// The first `ordered` of `rows` are in order. Merges the others into them, each once, and takes out those
/// `withdrawn`.
Reordered put_in_order(std::span<Slot> rows, std::size_t ordered, std::span<const Slot> withdrawn,
                       const DailyTable& daily);

}  // namespace deltamatch
