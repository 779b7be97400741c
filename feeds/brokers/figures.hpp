#pragma once

#include "feeds/brokers/broker_row.hpp"
#include "values/arithmetic.hpp"

namespace deltamatch {

/// Nothing where a file's figures give no answer.
inline std::optional<Decimal> scaled_by(Decimal value, Decimal numerator, Decimal denominator) {
  return denominator > 0 && numerator > 0 ? try_scale(value, numerator, denominator) : std::nullopt;
}

inline std::optional<Decimal> unit_price(Decimal amount, Decimal quantity, Decimal multiplier) {
  return scaled_by(abs(amount), 1, scaled_by(quantity, multiplier, 1).value_or(0));
}

/// Half-even.
template <int Places>
Decimal rounded(Decimal value) {
  constexpr std::int64_t kFactor = power_of_ten(Decimal::kPlaces - Places);
  return scale(scale(value, 1, kFactor), kFactor, 1);
}

/// That of its trades. What is redeemed under a CUSIP is a bond, whose price is for 100 of its face value.
inline Decimal redeemed_multiplier(std::span<const BrokerRow> rows, std::string_view symbol) {
  if (const Trade* trade = trade_in(rows, symbol)) return trade->multiplier.value_or(1);
  return is_cusip(symbol) ? widen<2>(1) : 1;
}

}  // namespace deltamatch
