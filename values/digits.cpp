#include "values/digits.hpp"

#include <bit>
#include <cstring>

namespace deltamatch {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t kEightDigits = 100'000'000;

/// The eight digits of `value`, one a byte and the first in the lowest, by halving all lanes at once.
[[gnu::always_inline]] inline std::uint64_t spread(std::uint64_t value) {
  const std::uint64_t fours = value / 10'000 | (value % 10'000) << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000'007F'0000'007F;
  const std::uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000F'000F'000F'000F;
  return tens | (twos - tens * 10) << 8;
}

char* put(char* out, std::uint64_t digits, int count) {
  digits |= 0x3030'3030'3030'3030;
  std::memcpy(out, &digits, sizeof digits);
  return out + count;
}

char* write_padded(char* out, std::uint64_t value, int width) {
  return put(out, spread(value) >> 8 * (8 - width), width);
}

constexpr auto kPairs = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (int value = 0; auto& pair : pairs) {
    pair = {static_cast<char>('0' + value / 10), static_cast<char>('0' + value % 10)};
    ++value;
  }
  return pairs;
}();

char* write_pair(char* out, unsigned value, char next) {
  std::memcpy(out, &kPairs[value], 2);
  out[2] = next;
  return out + 3;
}

char* write_short_whole(char* out, std::uint64_t value) {
  const std::uint64_t digits = spread(value);
  const int zeros = std::countr_zero(digits | 1ULL << 56) / 8;
  return put(out, digits >> 8 * zeros, 8 - zeros);
}

[[gnu::noinline]] char* write_long_whole(char* out, UInt128 value) {
  if (value < kEightDigits) return write_short_whole(out, static_cast<std::uint64_t>(value));
  out = write_long_whole(out, value / kEightDigits);
  return write_padded(out, static_cast<std::uint64_t>(value % kEightDigits), 8);
}

/// `fraction` is in units of 10^-18, and not zero.
char* write_fraction(char* out, std::uint64_t fraction) {
  constexpr std::uint64_t kPastEighth = 10'000'000'000;
  for (;; out += 8) {
    const std::uint64_t digits = spread(fraction / kPastEighth);
    fraction = fraction % kPastEighth * kEightDigits;
    if (fraction == 0) return put(out, digits, 8 - std::countl_zero(digits) / 8);
    put(out, digits, 8);
  }
}

}  // namespace

[[gnu::noinline]] Digits read_longer_digits(std::string_view text) {
  if (text.empty() || text.size() > Decimal::kPlaces) return {};
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  std::int64_t digits = 0;
  for (std::string_view rest : {text.substr(0, point), fraction}) {
    for (std::size_t count = 0; !rest.empty(); rest.remove_prefix(count)) {
      count = std::min<std::size_t>(rest.size(), 8);
      const std::int64_t more = eight_digits(load_short(rest.substr(0, count)), count);
      if (more < 0) return {};
      digits = digits * kPowersOfTen[count] + more;
    }
  }
  return {digits, fraction.size()};
}

[[gnu::flatten]] char* write_decimal(char* out, Decimal value) {
  // Most quantities, prices and fees are four digits either side of the point, which one word holds.
  if (const auto steps = narrow<4>(value); steps && static_cast<std::uint64_t>(*steps) < kEightDigits) {
    const std::uint64_t digits = spread(static_cast<std::uint64_t>(*steps));
    const int zeros = std::countr_zero(digits | 1ULL << 24) / 8;
    out = put(out, digits >> 8 * zeros, 4 - zeros);
    *out = '.';
    const int places = (70 - std::countl_zero(digits >> 32 << 1 | 1)) / 8;
    return put(out + 1, digits >> 32, places) - static_cast<int>(places == 0);
  }
  const bool negative = value.units() < 0;
  const UInt128 size = negative ? -static_cast<UInt128>(value.units()) : static_cast<UInt128>(value.units());
  *out = '-';
  out += static_cast<int>(negative);
  constexpr auto kUnit = static_cast<std::uint64_t>(Decimal::kUnitsPerOne);
  // 10^18 is a multiple of 2^18, so most values need only a 64-bit division by a constant.
  const UInt128 whole =
      size >> 82 == 0 ? static_cast<std::uint64_t>(size >> 18) / (kUnit >> 18) : size / kUnit;
  const auto fraction = static_cast<std::uint64_t>(size - whole * kUnit);
  out = whole < kEightDigits ? write_short_whole(out, static_cast<std::uint64_t>(whole))
                             : write_long_whole(out, whole);
  *out++ = '.';
  // Money has up to 10 places. How many it uses changes from cell to cell, so that is not branched on.
  const std::uint64_t ten_places = fraction / kEightDigits;
  if (ten_places * kEightDigits != fraction) [[unlikely]]
    return write_fraction(out, fraction);
  const std::uint64_t digits = spread(ten_places / 100);
  const auto last_two = static_cast<unsigned>(ten_places % 100);
  put(out, digits, 8);
  std::memcpy(out + 8, &kPairs[last_two], 2);
  const int of_eight = (70 - std::countl_zero(digits << 1 | 1)) / 8;
  const int places =
      std::max(of_eight, static_cast<int>(last_two != 0) * (10 - static_cast<int>(last_two % 10 == 0)));
  return out + places - static_cast<int>(places == 0);
}

char* write_date(char* out, Date date) {
  const std::chrono::year_month_day civil(date);
  const auto year = static_cast<unsigned>(static_cast<int>(civil.year()));
  out = write_pair(out, year / 100 % 100, '0') - 1;
  out = write_pair(out, year % 100, '-');
  out = write_pair(out, static_cast<unsigned>(civil.month()), '-');
  return write_pair(out, static_cast<unsigned>(civil.day()), 'T') - 1;
}

char* write_time(char* out, Time time) {
  return TimeWriter().write(out, time);
}

[[gnu::flatten]] char* TimeWriter::write(char* out, Time time) {
  const Date date = std::chrono::floor<std::chrono::days>(time);
  if (date != date_) write_date(date_text_.data(), date_ = date);
  const auto since_midnight = static_cast<std::uint64_t>((time - date).count());
  const auto seconds = static_cast<unsigned>(since_midnight / 1'000'000'000);
  const std::uint64_t nanos = since_midnight % 1'000'000'000;
  std::memcpy(out, date_text_.data(), date_text_.size());
  out += std::string_view("2026-01-01T").size();
  out = write_pair(out, seconds / 3600, ':');
  out = write_pair(out, seconds / 60 % 60, ':');
  out = write_pair(out, seconds % 60, '.');
  write_padded(out, nanos / 10, 8);
  out[8] = static_cast<char>('0' + nanos % 10);
  if (nanos % 1000 != 0) {
    out += 9;
  } else if (nanos % 1'000'000 != 0) {
    out += 6;
  } else {
    out += nanos != 0 ? 3 : -1;
  }
  *out++ = 'Z';
  return out;
}

std::string to_string(Time time) {
  std::array<char, kMaxDigitsText> text{};
  return {text.data(), write_time(text.data(), time)};
}

std::string to_string(Date date) {
  std::array<char, kMaxDigitsText> text{};
  return {text.data(), write_date(text.data(), date)};
}

}  // namespace deltamatch
