#include "feeds/column_names.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "feeds/block.hpp"
#include "feeds/number_text.hpp"
#include "feeds/time_text.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// A header stands over summer's rows and winter's alike, so `EST` there means the place.
constexpr auto kHeaderZones =
    std::to_array<std::pair<std::string_view, const char*>>({{"ET", "America/New_York"},
                                                             {"EST", "America/New_York"},
                                                             {"EDT", "America/New_York"},
                                                             {"Eastern", "America/New_York"},
                                                             {"CT", "America/Chicago"},
                                                             {"CDT", "America/Chicago"},
                                                             {"PT", "America/Los_Angeles"},
                                                             {"PST", "America/Los_Angeles"},
                                                             {"PDT", "America/Los_Angeles"},
                                                             {"CET", "Europe/Paris"},
                                                             {"CEST", "Europe/Paris"}});

std::optional<absl::TimeZone> zone_in_header(std::string_view unit) try {
  const auto* place = std::ranges::find(kHeaderZones, unit, &std::pair<std::string_view, const char*>::first);
  const bool is_place_name = unit.size() > 6 && unit.find('/') != std::string_view::npos &&
                             absl::ascii_isupper(unit.front()) &&
                             unit.find_first_of(".: ") == std::string_view::npos;
  if (absl::TimeZone zone; place != kHeaderZones.end() || is_place_name)
    return absl::LoadTimeZone(is_place_name ? std::string(unit) : place->second, &zone) ? std::optional(zone)
                                                                                        : std::nullopt;
  if (unit.size() < 3) return std::nullopt;
  const auto offset = read_stamp("00:00 " + std::string(unit), DateOrder::kUnknown, {}).offset;
  return offset ? std::optional(absl::FixedTimeZone(static_cast<int>(offset->count()) * 60)) : std::nullopt;
} catch (const RowError&) {
  return std::nullopt;
}

}  // namespace

std::string fold(std::string_view name) {
  std::string folded;
  for (const char c : trim(name)) {
    const auto byte = static_cast<unsigned char>(c);
    if (absl::ascii_isalnum(byte) || !absl::ascii_isascii(byte)) folded += absl::ascii_tolower(byte);
  }
  return folded;
}

bool has_any_part(std::string_view folded, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return folded.find(part) != std::string_view::npos; });
}

std::string column_name(std::string_view written) {
  const std::size_t mark = written.find_last_not_of("0123456789");
  const bool has_place =
      mark != std::string_view::npos && mark + 1 < written.size() && written.size() - mark < 6 &&
      (mark == 0 || written[mark - 1] == '.' ? written[mark] == '#' : written[mark] == '+');
  return has_place ? fold(written.substr(0, mark)).append(written.substr(mark)) : fold(written);
}

ColumnNames alternatives(std::string_view names) {
  ColumnNames each = absl::StrSplit(std::string(names), '|');
  std::ranges::transform(each, each.begin(), column_name);
  return each;
}

std::optional<HeaderUnit> HeaderUnit::of(std::string_view header) {
  const std::size_t open = header.find_last_of("([");
  if (open == std::string_view::npos || open == 0 || (!header.ends_with(')') && !header.ends_with(']')))
    return std::nullopt;
  const std::string_view unit = trim(header.substr(open + 1, header.size() - open - 2));
  HeaderUnit parts{fold(header.substr(0, open)), std::string(currency_in(unit)), std::nullopt};
  if (parts.currency.empty()) parts.zone = zone_in_header(unit);
  if (parts.currency.empty() && !parts.zone && unit.size() == 3 &&
      std::ranges::all_of(unit, absl::ascii_isupper) && parts.name.find("time") == std::string::npos &&
      parts.name.find("date") == std::string::npos)
    parts.currency = unit;
  return parts.zone || !parts.currency.empty() ? std::optional(parts) : std::nullopt;
}

}  // namespace deltamatch
