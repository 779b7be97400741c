#pragma once

#include <vector>

#include "engine/core.hpp"

/// The tables' rows in their order, as references into an engine that has matched. Any number of threads may
/// ask.
namespace deltamatch {

std::vector<KeyId> keys_in_order(const BookKeys& keys, const Filter& filter,
                                 absl::FunctionRef<bool(KeyId)> wanted);

Match to_match(const DailyTable& daily, const BookKey& key, const Pairing& pairing);

/// The books that the tables show, by account, symbol and currency.
std::vector<KeyId> books_in_order(const Core& core, const Filter& filter);

/// In no order.
void for_each_unmatched(const Core& core, const Filter& filter,
                        absl::FunctionRef<void(Seq, const Lot&)> visit);

struct UnmatchedCount {
  std::size_t rows = 0;
  /// Those that are closing legs.
  std::size_t closes = 0;
};
UnmatchedCount count_unmatched(const Core& core);

Position position_of(const Core& core, KeyId key);

std::vector<Slot> daily_rows(const Core& core, const Filter& filter);
std::vector<Slot> pending_rows(const Core& core, const Filter& filter);

inline Time time_of(const Row& row) {
  return time_from(row.time);
}

}  // namespace deltamatch
