#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "engine/rows/row.hpp"

/// Applying a batch cannot fail, so a row that could make a lot outgrow a decimal is refused beforehand.
/// Only pooling, splits and expiries can do that. These are upper bounds, in whole numbers, that hold in
/// whatever order the rows fall. What other events do depends on what is held, so they check it as they act.
namespace deltamatch {

/// These stick at the maximum where they would wrap.
inline std::uint64_t saturating_add(std::uint64_t left, std::uint64_t right) {
  return __builtin_add_overflow(left, right, &left) ? ~std::uint64_t{0} : left;
}
inline std::uint64_t saturating_multiply(std::uint64_t left, std::uint64_t right) {
  return __builtin_mul_overflow(left, right, &left) ? ~std::uint64_t{0} : left;
}

/// All that a book has ever traded.
struct Turnover {
  std::uint64_t quantity = 0;
  /// Worth and fees.
  std::uint64_t amount = 0;
  std::uint64_t highest_price = 0;
  std::uint64_t highest_multiplier = 0;

  void add(const Row& trade, Decimal multiplier) {
    if (trade.wide || multiplier != 1) [[unlikely]]
      return add_any(trade.figures(), multiplier);
    // 2^29 nanos are a little over half a unit, so these shifts overstate by less than double.
    const auto bound = [](std::int64_t nanos) {
      return static_cast<std::uint64_t>(nanos ^ nanos >> 63) / (1U << 29) + 1;
    };
    const std::uint64_t size = bound(trade.quantity);
    const std::uint64_t price = bound(trade.price);
    if ((size | price) >> 31 != 0) [[unlikely]]
      return add_bounds(size, price, bound(trade.fee), 1);
    quantity = saturating_add(quantity, size);
    amount = saturating_add(amount, size * price + bound(trade.fee));
    highest_price = std::max(highest_price, price);
    highest_multiplier += static_cast<std::uint64_t>(highest_multiplier == 0);
  }

 private:
  void add_any(const Figures& figures, Decimal multiplier);
  void add_bounds(std::uint64_t size, std::uint64_t price, std::uint64_t fee, std::uint64_t contract) {
    quantity = saturating_add(quantity, size);
    amount = saturating_add(saturating_add(amount, fee),
                            saturating_multiply(saturating_multiply(size, price), contract));
    highest_price = std::max(highest_price, price);
    highest_multiplier = std::max(highest_multiplier, contract);
  }
};

/// How far the splits and expiries of one scope can magnify a figure.
struct Magnification {
  Decimal quantity = 1;
  Decimal price = 1;
  std::uint64_t highest_expiry_price = 0;

  /// Nothing if that is itself out of range.
  [[nodiscard]] std::optional<Magnification> with(const TradeView& action) const;
  [[nodiscard]] Magnification without(const TradeView& action) const;
};

/// The multipliers of a pooled book whose trades have not all had the same. A pool is priced in that of its
/// first trade, so joining one can magnify a price by their ratio.
struct MultiplierRange {
  Decimal lowest = 1;
  Decimal highest = 1;

  [[nodiscard]] MultiplierRange with(Decimal multiplier) const {
    return {std::min(lowest, multiplier), std::max(highest, multiplier)};
  }
};

bool cannot_overflow(const Turnover& book, const MultiplierRange& multipliers,
                     const Magnification& own_account, const Magnification& all_accounts);

}  // namespace deltamatch
