#include "python/native/value_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "engine/rows/validation.hpp"
#include "values/digits.hpp"

namespace deltamatch::bindings {
namespace {

std::string_view copied_into(CellRoom& room, std::string_view text) {
  return {room.data(), text.copy(room.data(), room.size())};
}

template <class Float>
std::string_view shortest_text(Float value, CellRoom& room) {
  if (std::isnan(value)) return {};
  if (value == 0) return "0";
  // From here on a float cannot tell whole numbers apart, and an id that has an exponent is rejected as
  // rounded.
  constexpr auto kInexact = static_cast<Float>(std::uint64_t{1} << std::numeric_limits<Float>::digits);
  const bool has_exponent = std::abs(value) >= kInexact || std::abs(value) < static_cast<Float>(1e-20);
  return {room.data(), std::to_chars(room.data(), room.end(), value,
                                     has_exponent ? std::chars_format::scientific : std::chars_format::fixed)
                           .ptr};
}

/// Of the size of a signed integer, without leading zeros.
std::string digits_of(std::string_view bytes, bool is_negative) {
  std::array<std::uint64_t, 4> limbs{};
  limbs.fill(is_negative ? ~std::uint64_t{0} : 0);
  std::memcpy(limbs.data(), bytes.data(), std::min(bytes.size(), sizeof limbs));
  for (bool carries = true; std::uint64_t & limb : limbs) {
    if (is_negative) limb = ~limb + static_cast<std::uint64_t>(carries);
    carries = carries && limb == 0;
  }
  constexpr std::uint64_t kGroup = power_of_ten(18);
  std::string digits;
  while ((limbs[1] | limbs[2] | limbs[3]) != 0) {
    UInt128 rest = 0;
    for (auto limb = limbs.rbegin(); limb != limbs.rend(); ++limb) {
      rest = rest << 64 | *limb;
      *limb = static_cast<std::uint64_t>(rest / kGroup);
      rest %= kGroup;
    }
    digits.insert(0, fmt::format("{:018}", static_cast<std::uint64_t>(rest)));
  }
  return std::to_string(limbs[0]) + digits;
}

}  // namespace

std::string_view float_text(float value, CellRoom& room) {
  return shortest_text(value, room);
}
std::string_view float_text(double value, CellRoom& room) {
  return shortest_text(value, room);
}

std::string_view decimal_text(std::string_view bytes, int places, CellRoom& room) {
  const bool is_negative = static_cast<signed char>(bytes.back()) < 0;
  std::string text = digits_of(bytes, is_negative);
  if (text == "0") return "0";
  constexpr int kMostPlaces = 76;
  if (places < 0 || places > kMostPlaces) {
    text += 'E' + std::to_string(-std::int64_t{places});
  } else if (const auto fraction = static_cast<std::size_t>(places); fraction > 0) {
    text.insert(0, fraction + 1 - std::min(text.size(), fraction + 1), '0');
    text.insert(text.size() - fraction, 1, '.');
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
  }
  return copied_into(room, is_negative ? '-' + text : text);
}

std::string_view date_text(std::int64_t days, CellRoom& room) {
  if (days < day_number(kFirstDate) || days > day_number(kLastDate))
    return copied_into(room, absl::FormatTime("%E4Y-%m-%d", absl::UnixEpoch() + absl::Hours(24) * days,
                                              absl::UTCTimeZone()));
  return {room.data(), write_date(room.data(), date_from(days))};
}

std::string_view clock_text(std::int64_t ticks, int places, CellRoom& room) {
  const std::int64_t per_second = power_of_ten(places);
  const std::int64_t seconds = ticks / per_second;
  char* end =
      fmt::format_to(room.data(), "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (ticks % per_second != 0) end = fmt::format_to(end, ".{:0{}}", ticks % per_second, places);
  return {room.data(), end};
}

std::string_view timestamp_text(std::int64_t ticks, const ColumnType& type, bool is_local, CellRoom& room) {
  const std::int64_t tick = kPowersOfTen[static_cast<std::size_t>(9 - type.places)];
  std::int64_t since = 0;
  const bool fits = !__builtin_mul_overflow(ticks, tick, &since) && is_in_range(time_from(since));
  if (!fits || (is_local && type.zone && *type.zone != absl::UTCTimeZone())) {
    return copied_into(room, absl::FormatTime("%E4Y-%m-%d%ET%H:%M:%E*S%Ez",
                                              absl::UnixEpoch() + absl::Nanoseconds(tick) * ticks,
                                              type.zone.value_or(absl::UTCTimeZone())));
  }
  const Time time = time_from(since);
  // pandas keeps a date as its midnight.
  if (const Date date = std::chrono::floor<std::chrono::days>(time); is_local && !type.zone && date == time)
    return date_text(day_number(date), room);
  const std::string_view in_utc(room.data(), write_time(room.data(), time));
  return type.zone ? in_utc : in_utc.substr(0, in_utc.size() - 1);
}

}  // namespace deltamatch::bindings
