#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "engine/rows/row.hpp"

/// Applying a batch cannot fail, so a row that could make a lot outgrow a decimal is refused beforehand.
/// Only pooling, splits and expiries can do that. These are upper bounds, in whole numbers, that hold in
/// whatever order the rows fall.
namespace deltamatch {

/// All that a book has ever traded. The sums stick at their maximum.
struct Turnover {
  std::uint64_t quantity = 0;
  /// Worth and fees.
  std::uint64_t amount = 0;
  std::uint64_t highest_price = 0;
  std::uint64_t highest_multiplier = 0;

  void add(const Row& trade, Decimal multiplier);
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

bool has_headroom(const Turnover& book, const Magnification& own_account, const Magnification& all_accounts);

}  // namespace deltamatch
