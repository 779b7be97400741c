#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "deltamatch/trade.hpp"

/// The products and quotients of matching. In general they need some 400 bits; each has a path in machine
/// words for the figures that markets really use, which gives the same answer. A result of 10^20 or more
/// throws `std::overflow_error`.
namespace deltamatch {

constexpr std::int64_t power_of_ten(int exponent) {
  std::int64_t power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

constexpr Decimal abs(Decimal value) {
  return value.units() < 0 ? -value : value;
}

/// The low 64 bits of `value` ÷ `Divisor`, if that is a whole number; else nonsense. An exact division by an
/// odd number is a multiplication by its inverse modulo 2^64.
template <std::int64_t Divisor, class Integer>
constexpr std::int64_t exact_quotient(Integer value) {
  constexpr int kTwos = std::countr_zero(std::uint64_t{Divisor});
  constexpr std::uint64_t kInverse = [] {
    constexpr auto kOdd = static_cast<std::uint64_t>(Divisor >> kTwos);
    std::uint64_t inverse = kOdd;
    for (int step = 0; step < 5; ++step) inverse *= 2 - kOdd * inverse;
    return inverse;
  }();
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(value >> kTwos) * kInverse);
}

/// `value` × 10^Places, if that is a whole number that fits 64 bits.
template <int Places>
constexpr std::optional<std::int64_t> narrow(Decimal value) {
  constexpr std::int64_t kDivisor = power_of_ten(Decimal::kPlaces - Places);
  const std::int64_t quotient = exact_quotient<kDivisor>(value.units());
  if (Int128{quotient} * kDivisor != value.units()) return std::nullopt;
  return quotient;
}

template <int Places>
constexpr Decimal widen(std::int64_t scaled) {
  constexpr std::int64_t kFactor = power_of_ten(Decimal::kPlaces - Places);
  return Decimal::from_units(Int128{scaled} * kFactor);
}

/// A price and the contract size that it is quoted for.
struct Quote {
  Decimal price;
  Decimal multiplier;
};

/// `fee` × `part` ÷ `whole`, half-even to 10 places. The last part takes all that is left.
Decimal fee_share(Decimal fee, Decimal part, Decimal whole);

/// `quantity` × (`sold` − `bought`) − `fees`, half-even to 10 places.
Decimal profit(Decimal quantity, const Quote& sold, const Quote& bought, Decimal fees);

/// Half-even to 10 places.
Decimal cost(Decimal quantity, const Quote& quote);

/// `amount` × `numerator` ÷ `denominator`, half-even to 10 places.
Decimal scale_money(Decimal amount, Decimal numerator, Decimal denominator);

/// Whether a trade is worth less than 10^18.
bool worth_is_in_range(Decimal quantity, const Quote& quote);

/// The average price of two lots, in the contract size of the first, half-even to 18 places.
Decimal pooled_price(Decimal held, const Quote& pool, Decimal added, const Quote& quote);

/// Of (weight, value) pairs whose weights are above zero, half-even to 18 places.
Decimal weighted_mean(std::span<const std::pair<Decimal, Decimal>> pairs);

/// `value` × `numerator` ÷ `denominator`, half-even to 18 places; nothing if it reaches 10^20.
std::optional<Decimal> try_scale(Decimal value, Decimal numerator, Decimal denominator);

/// The same, where the caller has ruled an overflow out.
Decimal scale(Decimal value, Decimal numerator, Decimal denominator);

}  // namespace deltamatch
