#pragma once

#include <absl/container/btree_map.h>

#include <memory>
#include <optional>
#include <vector>

#include "engine/delta/lot.hpp"

namespace deltamatch {

/// What passes between two books at one event. With it, either book can be matched alone.
struct Crossing {
  /// What the receiving book can take, just before the event.
  struct Room {
    /// Of its lots, if it has any.
    std::optional<Decimal> multiplier;
    bool is_full = false;
    friend bool operator==(const Room&, const Room&) = default;
  };

  KeyId from;
  KeyId to;
  Room room{};
  std::vector<Lot> lots{};
};

/// The order of a book's rows. An amended trade's states share a place, and only one of them stands.
using RowRank = std::pair<Place, Slot>;

inline RowRank rank_of(Slot slot, const DailyTable& daily) {
  return {daily.place(slot), slot};
}

/// One book's, by their events.
using Crossings = absl::btree_map<RowRank, std::shared_ptr<Crossing>>;

}  // namespace deltamatch
