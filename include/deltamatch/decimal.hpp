#pragma once

#include <compare>
#include <concepts>
#include <iosfwd>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace deltamatch {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

/// An exact number with 18 decimal places, below about 1.7 × 10^20 in size. There is deliberately no
/// conversion from `double`. Sums throw `std::overflow_error` and never wrap.
class Decimal {
 public:
  static constexpr int kPlaces = 18;
  static constexpr Int128 kUnitsPerOne = 1'000'000'000'000'000'000;

  constexpr Decimal() = default;

  template <std::integral Whole>
  requires(sizeof(Whole) <= sizeof(long long)) constexpr Decimal(Whole whole)
      : units_(whole * kUnitsPerOne) {}

  /// Throws `std::invalid_argument` where `parse` gives nothing.
  explicit Decimal(std::string_view text);

  /// Reads `-12.5` or `1E-8`, rounding half-even past 18 places. Gives nothing for other text, or for
  /// 10^20 and above.
  static std::optional<Decimal> parse(std::string_view text);

  /// A unit is 10^-18.
  static constexpr Decimal from_units(Int128 units) {
    Decimal value;
    value.units_ = units;
    return value;
  }
  [[nodiscard]] constexpr Int128 units() const { return units_; }

  /// Plain digits: no exponent and no trailing zeros.
  [[nodiscard]] std::string to_string() const;

  constexpr Decimal& operator+=(Decimal other) {
    if (__builtin_add_overflow(units_, other.units_, &units_)) throw std::overflow_error("decimal overflow");
    return *this;
  }
  constexpr Decimal& operator-=(Decimal other) {
    if (__builtin_sub_overflow(units_, other.units_, &units_)) throw std::overflow_error("decimal overflow");
    return *this;
  }
  friend constexpr Decimal operator+(Decimal left, Decimal right) { return left += right; }
  friend constexpr Decimal operator-(Decimal left, Decimal right) { return left -= right; }
  friend constexpr Decimal operator-(Decimal value) { return Decimal() - value; }
  friend constexpr auto operator<=>(const Decimal&, const Decimal&) = default;

 private:
  Int128 units_ = 0;
};

/// A sum of decimals, in 256 bits, so that no number of rows can overflow it.
class Total {
 public:
  constexpr Total() = default;
  constexpr Total(Decimal value) { *this += value; }
  constexpr Total(Int128 high, UInt128 low) : high_(high), low_(low) {}

  constexpr Total& operator+=(Decimal value) {
    const UInt128 sum = low_ + static_cast<UInt128>(value.units());
    high_ += static_cast<int>(sum < low_) - static_cast<int>(value.units() < 0);
    low_ = sum;
    return *this;
  }

  /// The value in units of 10^-18 is `high() × 2^128 + low()`.
  [[nodiscard]] constexpr Int128 high() const { return high_; }
  [[nodiscard]] constexpr UInt128 low() const { return low_; }

  /// Nothing if the sum is too large for a `Decimal`.
  [[nodiscard]] std::optional<Decimal> to_decimal() const;
  [[nodiscard]] std::string to_string() const;

  friend constexpr auto operator<=>(const Total&, const Total&) = default;

 private:
  Int128 high_ = 0;
  UInt128 low_ = 0;
};

std::ostream& operator<<(std::ostream& out, Decimal value);
std::ostream& operator<<(std::ostream& out, const Total& value);

}  // namespace deltamatch
