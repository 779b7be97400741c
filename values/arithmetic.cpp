#include "values/arithmetic.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <stdexcept>

namespace deltamatch {
namespace {

using Wide = boost::multiprecision::int512_t;

constexpr int kMoneyPlaces = 10;
constexpr std::int64_t kMoneyStep = power_of_ten(Decimal::kPlaces - kMoneyPlaces);
constexpr Int128 kOne = Decimal::kUnitsPerOne;
constexpr Int128 kLargest = 100 * kOne * kOne;

/// `divisor` is above zero.
template <class Integer>
Integer divide_half_even(const Integer& dividend, const Integer& divisor) {
  const Integer size = dividend < 0 ? Integer(-dividend) : dividend;
  Integer quotient = size / divisor;
  const Integer remainder = size - quotient * divisor;
  quotient += static_cast<int>(remainder + (quotient & 1) > divisor - remainder);
  return dividend < 0 ? Integer(-quotient) : quotient;
}

/// Every 128-bit number comes in through here. Boost's own conversion writes one member of a union and reads
/// another through a pointer, which is undefined, and g++ does drop the write.
Wide wide(UInt128 bits) {
  Wide value = static_cast<std::uint64_t>(bits >> 64);
  value <<= 64;
  return value |= static_cast<std::uint64_t>(bits);
}

Wide wide(Int128 units) {
  return units < 0 ? -wide(-static_cast<UInt128>(units)) : wide(static_cast<UInt128>(units));
}

Wide wide(Decimal value) {
  return wide(value.units());
}

std::optional<Decimal> try_decimal(const Wide& units) {
  if (abs(units) >= wide(kLargest)) return std::nullopt;
  return Decimal::from_units(static_cast<Int128>(units));
}

Decimal in_range(const std::optional<Decimal>& value) {
  if (!value) throw std::overflow_error("a figure has reached 10^20");
  return *value;
}

/// In units of 10^-54.
Wide worth(Decimal quantity, const Quote& quote) {
  return wide(quantity) * wide(quote.price) * wide(quote.multiplier);
}

/// The product, where it needs neither rounding nor wide arithmetic.
[[gnu::always_inline]] inline bool multiply_exactly(Decimal left, Decimal right, Decimal& product) {
  const auto left_nanos = narrow<9>(left);
  const auto right_nanos = narrow<9>(right);
  if (left_nanos && right_nanos) {
    product = Decimal::from_units(Int128{*left_nanos} * *right_nanos);
    return true;
  }
  const auto whole = narrow<0>(left);
  Int128 units = 0;
  if (!whole || __builtin_mul_overflow(Int128{*whole}, right.units(), &units)) return false;
  product = Decimal::from_units(units);
  return units < kLargest / 2 && units > -kLargest / 2;
}

[[gnu::always_inline]] inline bool exact_worth(Decimal quantity, const Quote& quote, Decimal& result) {
  return multiply_exactly(quantity, quote.price, result) &&
         (quote.multiplier == 1 || multiply_exactly(quote.multiplier, result, result));
}

Decimal round_money(Decimal value) {
  if (narrow<kMoneyPlaces>(value)) return value;
  return Decimal::from_units(divide_half_even<Int128>(value.units(), kMoneyStep) * kMoneyStep);
}

[[gnu::noinline]] Decimal wide_profit(Decimal quantity, const Quote& sold, const Quote& bought,
                                      Decimal fees) {
  const Wide exact = worth(quantity, sold) - worth(quantity, bought) - wide(fees) * wide(kOne * kOne);
  return in_range(try_decimal(divide_half_even<Wide>(exact, wide(kOne * kOne) * kMoneyStep) * kMoneyStep));
}

[[gnu::noinline]] Decimal wide_fee_share(Decimal fee, Decimal part, Decimal whole) {
  return in_range(
      try_decimal(divide_half_even<Wide>(wide(fee) * wide(part), wide(whole) * kMoneyStep) * kMoneyStep));
}

}  // namespace

Decimal fee_share(Decimal fee, Decimal part, Decimal whole) {
  if (part == whole || fee == 0) return fee;
  const auto steps = narrow<kMoneyPlaces>(fee);
  const auto part_nanos = narrow<9>(part);
  const auto whole_nanos = narrow<9>(whole);
  if (!steps || !part_nanos || !whole_nanos) return wide_fee_share(fee, part, whole);
  const UInt128 product =
      UInt128{*steps < 0 ? -static_cast<std::uint64_t>(*steps) : static_cast<std::uint64_t>(*steps)} *
      static_cast<std::uint64_t>(*part_nanos);
  const auto divisor = static_cast<std::uint64_t>(*whole_nanos);
  // A part is less than its whole, so the quotient is one word too.
  const auto quotient = static_cast<std::uint64_t>(product / divisor);
  const std::uint64_t remainder = static_cast<std::uint64_t>(product) - quotient * divisor;
  const auto share = static_cast<std::int64_t>(
      quotient + static_cast<unsigned>(remainder + (quotient & 1) > divisor - remainder));
  return widen<kMoneyPlaces>(*steps < 0 ? -share : share);
}

Decimal profit(Decimal quantity, const Quote& sold, const Quote& bought, Decimal fees) {
  Decimal gross;
  if (sold.multiplier == bought.multiplier &&
      exact_worth(quantity, {sold.price - bought.price, sold.multiplier}, gross)) {
    return round_money(gross - fees);
  }
  return wide_profit(quantity, sold, bought, fees);
}

Decimal cost(Decimal quantity, const Quote& quote) {
  return profit(quantity, quote, {0, quote.multiplier}, 0);
}

Decimal scale_money(Decimal amount, Decimal numerator, Decimal denominator) {
  return denominator < 0 ? wide_fee_share(-amount, numerator, -denominator)
                         : wide_fee_share(amount, numerator, denominator);
}

bool worth_is_in_range(Decimal quantity, const Quote& quote) {
  Decimal exact;
  if (exact_worth(quantity, quote, exact)) return abs(exact).units() < kOne * kOne;
  return worth(quantity, {abs(quote.price), quote.multiplier}) < wide(kOne * kOne) * wide(kOne * kOne);
}

Decimal pooled_price(Decimal held, const Quote& pool, Decimal added, const Quote& quote) {
  const auto count = narrow<0>(held + added);
  Decimal held_worth;
  Decimal added_worth;
  if (count && pool.multiplier == quote.multiplier && multiply_exactly(held, pool.price, held_worth) &&
      multiply_exactly(added, quote.price, added_worth)) {
    return Decimal::from_units(divide_half_even<Int128>((held_worth + added_worth).units(), *count));
  }
  return in_range(try_decimal(divide_half_even<Wide>(worth(held, pool) + worth(added, quote),
                                                     wide(held + added) * wide(pool.multiplier))));
}

Decimal weighted_mean(std::span<const std::pair<Decimal, Decimal>> pairs) {
  Wide sum = 0;
  Wide weights = 0;
  for (const auto& [weight, value] : pairs) {
    sum += wide(weight) * wide(value);
    weights += wide(weight);
  }
  return in_range(try_decimal(divide_half_even(sum, weights)));
}

std::optional<Decimal> try_scale(Decimal value, Decimal numerator, Decimal denominator) {
  return try_decimal(divide_half_even<Wide>(wide(value) * wide(numerator), wide(denominator)));
}

Decimal scale(Decimal value, Decimal numerator, Decimal denominator) {
  return in_range(try_scale(value, numerator, denominator));
}

std::string Total::to_string() const {
  if (const auto small = to_decimal()) return small->to_string();
  const Wide units = wide(high_) * (Wide(1) << 128) + wide(low_);
  const Decimal fraction = abs(Decimal::from_units(static_cast<Int128>(units % wide(kOne))));
  return Wide(units / wide(kOne)).str() + fraction.to_string().substr(1);
}

}  // namespace deltamatch
