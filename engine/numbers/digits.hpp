#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "deltamatch/trade.hpp"
#include "engine/numbers/arithmetic.hpp"

/// Numbers and times as text, without allocating. Writers return the end of what they wrote.
namespace deltamatch {

/// The room that any writer here needs, which may be more than it keeps.
constexpr std::size_t kMaxDigitsText = 48;

char* write_decimal(char* out, Decimal value);
char* write_time(char* out, Time time);
char* write_date(char* out, Date date);

constexpr auto kPowersOfTen = [] {
  std::array<std::int64_t, Decimal::kPlaces + 1> powers{};
  for (std::size_t i = 0; i < powers.size(); ++i) powers[i] = power_of_ten(static_cast<int>(i));
  return powers;
}();

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Reads up to 18 characters of unsigned digits with at most one point: nearly every number in a file.
inline bool read_short_decimal(std::string_view text, Decimal& value) {
  if (text.size() > Decimal::kPlaces) return false;
  std::int64_t digits = 0;
  std::size_t at = 0;
  const auto read_digits = [&] {
    for (; at < text.size() && is_digit(text[at]); ++at) digits = digits * 10 + (text[at] - '0');
  };
  read_digits();
  if (at == 0) return false;
  std::size_t places = 0;
  if (at < text.size()) {
    if (text[at++] != '.') return false;
    places = text.size() - at;
    read_digits();
    if (at < text.size()) return false;
  }
  value = Decimal::from_units(Int128{digits} * kPowersOfTen[Decimal::kPlaces - places]);
  return true;
}

}  // namespace deltamatch
