#pragma once

#include <optional>
#include <span>

#include "engine/delta/lot.hpp"

namespace deltamatch {

/// A shortcut for one book whose trades all just net, first in first out. Its open lots are then its last
/// trades on the side of its position, and are found from the end without pairing any.
///
/// It borrows the book's rows, which are in order.
class FifoTail {
 public:
  /// What its trades add up to.
  struct Totals {
    static constexpr std::int64_t kNotKnown = std::numeric_limits<std::int64_t>::min();

    /// Adds a row, or with a `sign` of -1 takes it off. False if the book cannot then take the shortcut.
    [[gnu::always_inline]] bool add(const Row& row, std::int64_t sign) {
      // A branch on the side would be mispredicted at every other row.
      const std::int64_t bought = sign * (3 - 2 * static_cast<int>(row.side));
      // A short quantity has 2 places and a short price 4, so no match of them needs rounding.
      const auto worth = [&] {
        return exact_quotient<power_of_ten(7)>(row.quantity) * exact_quotient<power_of_ten(5)>(row.price);
      };
      if (row.has_long_figures || row.scaled || cash == kNotKnown ||
          __builtin_sub_overflow(cash, bought * worth() + sign * exact_quotient<1000>(row.fee), &cash))
          [[unlikely]]
        cash = kNotKnown;
      return !__builtin_add_overflow(position, bought * row.quantity, &position) && position != kNotKnown &&
             row.action == Action::kNew && row.effect == Effect::kNone && !row.wide;
    }

    /// The buys less the sells, in units of 10^-9.
    std::int64_t position;
    /// Received less paid, after fees, in units of 10^-6.
    std::int64_t cash;
  };

  static_assert(static_cast<int>(Side::kBuy) == 1 && static_cast<int>(Side::kSell) == 2);

  /// It asks for rows this far ahead, but for the last so many only its maker can.
  static constexpr std::size_t kRowsAhead = 8;

  FifoTail() = default;
  FifoTail(std::span<const Slot> rows, const Totals& totals, const DailyTable& daily);

  [[nodiscard]] std::span<const Slot> rows() const { return {rows_, size_}; }
  [[nodiscard]] std::size_t lots() const { return lots_; }
  [[nodiscard]] std::span<const Slot> rows_from_first_lot() const { return rows().subspan(first_lot_); }
  void append_lots(const DailyTable& daily, std::vector<Lot>& lots) const;

  /// From the cash that its trades came to and its open `lots`. Nothing if a match might have been rounded.
  [[nodiscard]] std::optional<Total> realized(std::span<const Lot> lots) const;

 private:
  [[nodiscard]] Decimal fee_left(const DailyTable& daily, const Row& first) const;

  const Slot* rows_ = nullptr;
  /// What is left of the oldest lot.
  std::int64_t first_quantity_ = 0;
  std::int64_t cash_ = 0;
  std::uint32_t size_ = 0;
  std::uint32_t first_lot_ = 0;
  std::uint32_t lots_ = 0;
};

}  // namespace deltamatch
