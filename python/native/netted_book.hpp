#pragma once

#include <vector>

#include "engine/delta/book.hpp"
#include "values/text_buffer.hpp"

namespace deltamatch::bindings {

/// A shortcut to the matches of a book that takes the `FifoTail`: its trades all just net, so the nth unit
/// bought meets the nth unit sold, and no lot need be kept. The tests compare it with the matcher.
class NettedBook {
 public:
  struct Leg {
    /// In units of 10^-9. The quantity is what is not yet matched.
    std::int64_t quantity, price, fee;
    std::int64_t time;
    std::size_t id_start;
    std::uint32_t id_size, place;
  };

  [[nodiscard]] std::string_view id_of(const Leg& leg) const {
    return {ids_.view().data() + leg.id_start, leg.id_size};
  }

  /// False if the book needs the matcher. `coming` is its rows and then those of the next books, which are
  /// asked for well ahead, so that their cache misses overlap.
  bool read(const Book& book, const DailyTable& daily, std::span<const Slot> coming) {
    if (book.matched != nullptr) return false;
    const std::span<const Slot> rows = coming.first(book.rows().size());
    if (legs_.size() < rows.size()) legs_.resize(rows.size());
    ids_.truncate(0);
    // Buys go up from the start and sells down from the end, with no branch on the side.
    std::size_t buys = 0;
    bool is_scaled = false;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      if (at + 2 * kAhead < coming.size()) {
        daily.prefetch_leg(coming[at + 2 * kAhead]);
        daily.prefetch_tail(coming[at + kAhead]);
      }
      const Row row = daily[rows[at]];
      const auto is_buy = static_cast<std::size_t>(row.side == Side::kBuy);
      const std::size_t as_sell = rows.size() - 1 - (at - buys);
      const std::string_view id = row.id();
      legs_[as_sell + is_buy * (buys - as_sell)] = {row.quantity,
                                                    row.price,
                                                    row.fee,
                                                    row.time,
                                                    ids_.size(),
                                                    static_cast<std::uint32_t>(id.size()),
                                                    static_cast<std::uint32_t>(at)};
      char* out = ids_.room(id.size());
      put_raw(out, id);
      ids_.advance_to(out);
      buys += is_buy;
      is_scaled |= row.scaled;
    }
    buys_ = buys;
    size_ = rows.size();
    return !is_scaled;
  }

  /// Calls `take(open, close, is_long, quantity, fees, pnl)` for each match, in the matcher's order.
  template <class Take>
  void pair(Take take) {
    Leg* const first_sell = legs_.data() + buys_;
    Leg* buy = legs_.data();
    Leg* sells_end = legs_.data() + size_;
    // Of the sell in hand and of the buy. The side is an index, since a branch on it would often be
    // mispredicted.
    std::array<Int128, 2> fee_used{};
    while (buy != first_sell && sells_end != first_sell) {
      Leg* const sell = sells_end - 1;
      const std::array<Leg*, 2> legs{sell, buy};
      const auto larger = static_cast<std::size_t>(buy->quantity > sell->quantity);
      const std::size_t smaller = 1 - larger;
      const auto fee_left = [&](std::size_t side) {
        return Decimal::from_units(widen<9>(legs[side]->fee).units() - fee_used[side]);
      };
      const std::int64_t nanos = std::exchange(legs[smaller]->quantity, 0);
      const Decimal quantity = widen<9>(nanos);
      const Decimal share = fee_share(fee_left(larger), quantity, widen<9>(legs[larger]->quantity));
      const Decimal fees = share + fee_left(smaller);
      legs[larger]->quantity -= nanos;
      fee_used[larger] = legs[larger]->quantity == 0 ? 0 : fee_used[larger] + share.units();
      fee_used[smaller] = 0;
      const bool is_long = buy->place < sell->place;
      take(*legs[static_cast<std::size_t>(is_long)], *legs[static_cast<std::size_t>(!is_long)], is_long,
           quantity, fees, profit(quantity, {widen<9>(sell->price), 1}, {widen<9>(buy->price), 1}, fees));
      buy += static_cast<int>(buy->quantity == 0);
      sells_end -= static_cast<int>(sell->quantity == 0);
    }
  }

 private:
  static constexpr std::size_t kAhead = 24;

  std::vector<Leg> legs_;
  /// Copies, since a long book's own would have left the cache by the time of their matches.
  TextBuffer ids_;
  std::size_t buys_ = 0, size_ = 0;
};

}  // namespace deltamatch::bindings
