#include "deltamatch/decimal.hpp"

#include <algorithm>
#include <charconv>
#include <ostream>

#include "values/digits.hpp"

namespace deltamatch {
namespace {

constexpr std::int64_t kMostDigits = 38;

/// Takes a leading sign off, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::optional<std::int64_t> read_exponent(std::string_view text) {
  const bool negative = take_sign(text);
  std::uint32_t size = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), size);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return negative ? -std::int64_t{size} : std::int64_t{size};
}

/// `digits` × 10^`shift`, rounded half-even to a whole number.
std::optional<Int128> shifted(std::string_view digits, std::int64_t shift) {
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  const std::int64_t length = std::ssize(digits) + shift;
  if (digits.empty() || length < 0) return 0;
  if (length > kMostDigits) return std::nullopt;
  const auto kept = static_cast<std::size_t>(length);
  Int128 units = 0;
  for (std::size_t i = 0; i < kept; ++i) units = units * 10 + (i < digits.size() ? digits[i] - '0' : 0);
  if (kept >= digits.size() || digits[kept] < '5') return units;
  const bool tie = digits[kept] == '5' && digits.find_first_not_of('0', kept + 1) == std::string_view::npos;
  return units + (tie ? units & 1 : 1);
}

}  // namespace

Decimal::Decimal(std::string_view text) {
  const auto value = parse(text);
  if (!value) throw std::invalid_argument("not a decimal below 10^20: " + std::string(text));
  *this = *value;
}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  const bool negative = take_sign(text);
  if (Decimal value; read_short_decimal(text, value)) return negative ? -value : value;

  std::int64_t shift = kPlaces;
  if (const auto mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    const auto exponent = read_exponent(text.substr(mark + 1));
    if (!exponent) return std::nullopt;
    shift += *exponent;
    text = text.substr(0, mark);
  }
  std::string digits(text);
  if (const auto point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    shift -= static_cast<std::int64_t>(digits.size() - point);
  }
  if (digits.empty() || !std::all_of(digits.begin(), digits.end(), is_digit)) return std::nullopt;
  const auto units = shifted(digits, shift);
  if (!units) return std::nullopt;
  return from_units(negative ? -*units : *units);
}

std::string Decimal::to_string() const {
  std::array<char, kMaxDigitsText> text{};
  return {text.data(), write_decimal(text.data(), *this)};
}

std::optional<Decimal> Total::to_decimal() const {
  const auto units = static_cast<Int128>(low_);
  if (high_ != (units < 0 ? -1 : 0)) return std::nullopt;
  return Decimal::from_units(units);
}

std::ostream& operator<<(std::ostream& out, Decimal value) {
  return out << value.to_string();
}

std::ostream& operator<<(std::ostream& out, const Total& value) {
  return out << value.to_string();
}

}  // namespace deltamatch
