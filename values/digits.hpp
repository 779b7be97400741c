#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "deltamatch/trade.hpp"
#include "values/arithmetic.hpp"

/// Numbers and times as text, without allocating. Writers return the end of what they wrote.
namespace deltamatch {

/// Rows keep a time as nanoseconds, and a date as days, since 1970.
constexpr Time time_from(std::int64_t nanoseconds) {
  return Time(std::chrono::nanoseconds(nanoseconds));
}
constexpr Date date_from(std::int64_t days) {
  return Date(std::chrono::days(days));
}
constexpr std::int64_t day_number(Date date) {
  return date.time_since_epoch().count();
}

/// The room that any writer here needs, which may be more than it keeps.
constexpr std::size_t kMaxDigitsText = 48;

char* write_decimal(char* out, Decimal value);
char* write_time(char* out, Time time);
char* write_date(char* out, Date date);

/// `write_time` for many times, most of them on the date of the last.
class TimeWriter {
 public:
  char* write(char* out, Time time);

 private:
  Date date_ = Date::min();
  std::array<char, 16> date_text_{};
};

constexpr auto kPowersOfTen = [] {
  std::array<std::int64_t, Decimal::kPlaces + 1> powers{};
  for (std::size_t i = 0; i < powers.size(); ++i) powers[i] = power_of_ten(static_cast<int>(i));
  return powers;
}();

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// One to eight bytes as a little-endian number. It neither reads past them nor branches on their count,
/// which changes from row to row.
[[gnu::always_inline]] inline std::uint64_t load_short(std::string_view text) {
  static constexpr std::array<char, 8> kNothing{};
  const std::size_t size = text.size();
  const auto byte = [&](std::size_t at) {
    return std::uint64_t{static_cast<unsigned char>(text[at])} << 8 * at;
  };
  const char* words = size < 4 ? kNothing.data() + 4 : text.data();
  // Hides the choice from the compiler, which would turn it back into a branch.
  asm("" : "+r"(words));
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  std::memcpy(&first, words, 4);
  std::memcpy(&last, words + size - 4, 4);
  return byte(0) | byte(size / 2) | byte(size - 1) | first | std::uint64_t{last} << (8 * (size - 4) & 63);
}

struct LoadExactly {
  std::uint64_t operator()(std::string_view text) const { return load_short(text); }
  /// The same, with anything at all above the text.
  static std::uint64_t loosely(std::string_view text) { return load_short(text); }
};

/// The same for text that can be read on past its end.
struct LoadPadded {
  /// From its start, even if it is empty.
  static constexpr std::size_t kReadable = 16;

  std::uint64_t operator()(std::string_view text) const {
    static constexpr auto kMasks = [] {
      std::array<std::uint64_t, 9> masks{};
      for (std::size_t size = 1; size < masks.size(); ++size) masks[size] = masks[size - 1] << 8 | 0xFF;
      return masks;
    }();
    return loosely(text) & kMasks[text.size()];
  }
  static std::uint64_t loosely(std::string_view text) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, text.data(), sizeof bytes);
    return bytes;
  }
};

/// One to eight characters as the values of digits, a byte each and the last in the highest.
struct DigitBytes {
  DigitBytes(std::uint64_t bytes, std::size_t count)
      : digits((bytes ^ 0x3030'3030'3030'3030) << (-8 * count & 63)) {}

  /// The top bit of each byte that is no digit, and perhaps of some after it.
  [[nodiscard]] std::uint64_t others() const {
    return ((digits + 0x7676'7676'7676'7676) | digits) & 0x8080'8080'8080'8080;
  }
  [[nodiscard]] std::int64_t value() const {
    const std::uint64_t twos = digits * (10 << 8 | 1) >> 8 & 0x00FF'00FF'00FF'00FF;
    const std::uint64_t fours = twos * (100 << 16 | 1) >> 16 & 0x0000'FFFF'0000'FFFF;
    return static_cast<std::int64_t>(fours * (10'000ULL << 32 | 1) >> 32);
  }

  std::uint64_t digits;
};

/// The value of the first `count` characters, one to eight, in `bytes`; negative if one is not a digit.
[[gnu::always_inline]] inline std::int64_t eight_digits(std::uint64_t bytes, std::size_t count) {
  const DigitBytes digits(bytes, count);
  return digits.others() == 0 ? digits.value() : -1;
}

/// A number without its point, and how many places followed that. `digits` is negative if it was no number.
struct Digits {
  std::int64_t digits = -1;
  std::size_t places = 0;
};

/// Reads 9 to 18 characters as `read_digits` does.
Digits read_longer_digits(std::string_view text);

/// Reads up to 18 characters of unsigned digits with at most one point: nearly every number in a file. Up to
/// eight are read without a loop, whose exit would be mispredicted at every other number.
template <class Load = LoadExactly>
[[gnu::always_inline]] inline Digits read_digits(std::string_view text) {
  if (text.size() - 1 >= 8) return read_longer_digits(text);
  DigitBytes bytes(Load::loosely(text), text.size());
  const std::uint64_t others = bytes.others();
  if (others == 0) return {bytes.value(), 0};
  const std::uint64_t at_point = others >> 7;
  bytes.digits ^= at_point * ('.' ^ '0');
  if (((others & (others - 1)) | (bytes.digits & at_point * 0xFF)) != 0 || text.size() == 1) [[unlikely]]
    return {};
  // The digits before the point move up into its place.
  bytes.digits += (bytes.digits & (at_point - 1)) * 0xFF;
  return {bytes.value(), static_cast<std::size_t>(63 - __builtin_ctzll(others)) / 8};
}

[[gnu::always_inline]] inline bool read_short_decimal(std::string_view text, Decimal& value) {
  const auto [digits, places] = read_digits(text);
  value = Decimal::from_units(Int128{digits} * kPowersOfTen[Decimal::kPlaces - places]);
  return digits >= 0;
}

/// In units of 10^-9; negative if it is not such a number, or does not fit.
template <class Load = LoadExactly>
[[gnu::always_inline]] inline std::int64_t read_nanos(std::string_view text) {
  const auto [digits, places] = read_digits<Load>(text);
  if (text.size() - 1 < 8) return digits * kPowersOfTen[9 - places];
  std::int64_t nanos = 0;
  return places > 9 || __builtin_mul_overflow(digits, kPowersOfTen[9 - places], &nanos) ? -1 : nanos;
}

}  // namespace deltamatch
