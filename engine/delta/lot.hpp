#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/daily/daily_table.hpp"

namespace deltamatch {

constexpr Slot kNoSlot = ~Slot{0};

/// A Delta row. It has its own figures, and may have left the book that it was opened in. Its id, its time
/// and its other text are those of the Daily row that opened it.
struct Lot {
  Decimal quantity;
  Decimal price;
  Decimal fee;
  Decimal multiplier;
  /// Zero until an event or pooling makes it differ from the Daily row's.
  Decimal original_quantity;
  /// Its key. Zero, for that of its Daily row, until an event moves or makes it.
  Seq seq = 0;
  /// The trade that opened it, or the event that delivered it.
  Slot slot = 0;
  /// The last event to have moved or made it, and the book that it went to. A lot that was saved has both in
  /// its row instead.
  Slot moved_by = kNoSlot;
  KeyId book = 0;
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

  friend bool operator==(const Lot&, const Lot&) = default;
};

/// All of a trade, before it has matched.
[[gnu::always_inline]] inline Lot leg_of(const Row& row, Slot slot) {
  const auto [quantity, price, fee] = row.figures();
  return {.quantity = quantity,
          .price = price,
          .fee = fee,
          .multiplier = row.multiplier(),
          .original_quantity = 0,
          .slot = slot,
          .side = row.side,
          .fee_known = row.has_fee};
}

inline Seq seq_of(const Lot& lot, const DailyTable& daily) {
  return lot.seq != 0 ? lot.seq : daily[lot.slot].seq;
}

inline KeyId book_of(const Lot& lot, const DailyTable& daily) {
  return lot.moved_by != kNoSlot ? lot.book : daily[lot.slot].key;
}

/// By when they were opened.
inline bool is_older(const Lot& left, const Lot& right, const DailyTable& daily) {
  const Place first = daily.place(left.slot);
  const Place second = daily.place(right.slot);
  return first != second ? first < second : seq_of(left, daily) < seq_of(right, daily);
}

Decimal original_quantity(const Lot& lot, const DailyTable& daily);

/// The trade that would have opened the lot where it is now. It may borrow from `attributes`.
TradeView opening_view(const Lot& lot, const DailyTable& daily, std::string& attributes);
/// Turns that into a row of the `unmatched` table.
void make_unmatched(const Lot& lot, TradeView& row);
/// Both steps.
TradeView unmatched_view(const Lot& lot, const DailyTable& daily, std::string& attributes);
Trade to_trade(const Lot& lot, const DailyTable& daily);

/// A split or a spin-off that a book has had, by which a second copy is known.
struct TakenEvent {
  std::int64_t date;
  /// A hash of the new symbol; 0 for a split.
  std::uint64_t child;
  Ratio ratio;
  /// The position before it, and the ratio's two sides if it was stated as quantities; else zeros.
  Decimal held, removed, added;
};

/// What a book remembers of its events.
struct EventMemory {
  std::vector<TakenEvent> taken;
  /// It has had lots, or figures, that its own trades do not account for.
  bool is_reshaped = false;
};

/// All that a book's later rows depend on.
struct BookState {
  /// Oldest first.
  std::vector<Lot> lots;
  Total realized;
  EventMemory events{};
};

}  // namespace deltamatch
