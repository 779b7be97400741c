#pragma once

#include "engine/daily/daily_table.hpp"
#include "reconcile/fill.hpp"

namespace deltamatch {

/// One side may book as an exercise or an assignment what the other books as a trade at the strike. So the
/// event is compared as that trade.
struct Delivery {
  /// Nothing for another row, or for an event that leaves its quantity to the books.
  static std::optional<Delivery> of(const Row& row, const DailyTable& daily);

  [[nodiscard]] Fill fill(const Row& row, const BookKey& common_book, bool is_theirs) const;

  BookKey book;
  Side side;
  Decimal quantity, price, multiplier;
};

}  // namespace deltamatch
