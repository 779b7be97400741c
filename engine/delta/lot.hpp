#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "deltamatch/engine.hpp"
#include "engine/daily/daily_table.hpp"

namespace deltamatch {

/// A Delta row: what is left of one leg. Its text is read from the Daily row in `slot`.
struct Lot {
  Decimal quantity;
  Decimal price;
  Decimal fee;
  Decimal multiplier;
  /// Zero until a split or pooling makes it differ from the Daily row's.
  Decimal original_quantity;
  Slot slot = 0;
  /// A hash of the id, kept only in books that close by name.
  std::uint32_t name = 0;
  /// Rises with each lot, in books that close by price or name: ties go to the oldest.
  std::uint32_t age = 0;
  Side side = Side::kNone;
  /// A closing leg that found nothing to close.
  bool closing = false;
  bool fee_known = false;
  bool dearest_first = false;

  [[nodiscard]] Quote quote() const { return {price, multiplier}; }
  /// Lots that close by price close in this order.
  [[nodiscard]] std::pair<Int128, std::uint32_t> rank() const {
    return {dearest_first ? -price.units() : price.units(), age};
  }
  [[nodiscard]] std::uint64_t name_and_age() const { return std::uint64_t{name} << 32 | age; }
};

Decimal original_quantity(const Lot& lot, const DailyTable& daily);

/// The lot as a row of the `unmatched` table.
TradeView unmatched_view(const Lot& lot, const DailyTable& daily);
/// Turns the lot's Daily row into that.
void make_unmatched(const Lot& lot, TradeView& row);

/// All that a book's later rows depend on.
struct BookState {
  /// By time and `seq`.
  std::vector<Lot> lots;
  Total realized;
};

/// A match, with its text left in the Daily Table.
struct Pairing {
  Slot open;
  Slot close;
  Side open_side;
  Decimal quantity, open_price, close_price, fees, pnl;
};

struct LotEvent {
  Lot lot;
  bool added;
};

/// What matching did to the books.
struct Effects {
  /// Each lot's comings and goings, in order.
  std::vector<LotEvent> lots;
  /// Of the rows that closed a lot or were matched again, with repeats.
  std::vector<std::int64_t> dates;

  void note_date(const Row& row) {
    if (dates.empty() || dates.back() != row.date) dates.push_back(row.date);
  }
};

/// What a caller wants to learn from matching. What it leaves null costs nothing.
struct Trace {
  Effects* effects = nullptr;
  const std::function<void(const Pairing&)>* on_match = nullptr;
  Work work;

  void record(const Lot& lot, bool added) const {
    if (effects != nullptr) [[unlikely]]
      effects->lots.push_back({lot, added});
  }
};

/// Applies a split to a book's lots.
void split_lots(std::vector<Lot>& lots, const Ratio& ratio, const DailyTable& daily);

}  // namespace deltamatch
