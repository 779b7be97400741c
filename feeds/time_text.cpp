#include "feeds/time_text.hpp"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <string>

#include "engine/rows/validation.hpp"
#include "feeds/block.hpp"
#include "values/arithmetic.hpp"
#include "values/digits.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

using std::chrono::hours;
using std::chrono::minutes;
using std::chrono::nanoseconds;
using std::chrono::seconds;

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};

/// Only abbreviations that markets use one way: CST, IST and BST each name several zones.
constexpr std::array<std::pair<std::string_view, int>, 15> kZoneHours{{{"z", 0},
                                                                       {"utc", 0},
                                                                       {"gmt", 0},
                                                                       {"est", -5},
                                                                       {"edt", -4},
                                                                       {"cdt", -5},
                                                                       {"mst", -7},
                                                                       {"mdt", -6},
                                                                       {"pst", -8},
                                                                       {"pdt", -7},
                                                                       {"cet", 1},
                                                                       {"cest", 2},
                                                                       {"jst", 9},
                                                                       {"hkt", 8},
                                                                       {"sgt", 8}}};

/// At most 18 digits.
std::int64_t value_of(std::string_view digits) {
  std::int64_t value = 0;
  for (const char c : digits) value = value * 10 + (c - '0');
  return value;
}

class StampReader {
 public:
  StampReader(std::string_view text, DateOrder order, std::string_view column)
      : text_(text), rest_(text), column_(column), order_(order) {}

  Stamp read() {
    const std::string_view first = StampReader(*this).digits();
    const std::string_view after = text_.substr(first.size());
    if (first.size() >= 9 && first.size() != 14) return epoch();
    if (is_serial_date(text_)) return serial();
    Stamp stamp;
    skip_weekday();
    if (!after.starts_with(':') && (first.size() != 6 || !after.empty())) {
      stamp.date = date();
      skip_any(" Tt;,-_");
    }
    if (!rest_.empty()) {
      stamp.clock = clock();
      stamp.offset = offset_of_place(stamp);
      if (!stamp.offset) stamp.offset = offset();
      skip_zone_name(stamp);
    }
    if (!rest_.empty()) fail();
    return stamp;
  }

  std::optional<DateOrder> order_shown() {
    const std::string_view first = digits();
    if (first.empty() || first.size() > 2 || !take_any("/.-")) return std::nullopt;
    const std::string_view second = digits();
    if (second.empty() || second.size() > 2 || (value_of(first) > 12) == (value_of(second) > 12))
      return std::nullopt;
    return value_of(first) > 12 ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  }

 private:
  [[noreturn]] void fail(const char* reason = "is not a date or time, as 2026-03-02T14:30:00Z") const {
    throw RowError(column_, text_, reason);
  }

  template <class Wanted>
  std::string_view take_while(Wanted wanted, std::size_t most = std::string_view::npos) {
    std::size_t size = 0;
    while (size < rest_.size() && size < most && wanted(rest_[size])) ++size;
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view digits(std::size_t most = std::string_view::npos) { return take_while(is_digit, most); }
  void skip_any(std::string_view marks) {
    while (take_any(marks)) {
    }
  }
  bool take_any(std::string_view marks) {
    return !take_while([&](char c) { return marks.find(c) != std::string_view::npos; }, 1).empty();
  }
  std::string word() {
    return absl::AsciiStrToLower(std::string(take_while([](char c) { return absl::ascii_isalpha(c); })));
  }

  int number(std::size_t least, std::size_t most) {
    const std::string_view taken = digits(most);
    if (taken.size() < least) fail();
    return static_cast<int>(value_of(taken));
  }

  /// Digits past the ninth are dropped.
  nanoseconds fraction() {
    if (!take_any(".,")) return {};
    const std::string_view kept = digits().substr(0, 9);
    if (kept.empty()) fail();
    return nanoseconds(value_of(kept) * kPowersOfTen[9 - kept.size()]);
  }

  /// The unit is told from the length, from late 2001 on. Shorter runs of digits are more likely a packed
  /// date or time.
  Stamp epoch() {
    const std::string_view whole = digits();
    if (whole.size() > 19 || whole.size() % 3 != 1) fail();
    const std::size_t places = (whole.size() - 9) / 3 * 3;
    const seconds since(value_of(whole.substr(0, whole.size() - places)));
    const nanoseconds part(value_of(whole.substr(whole.size() - places)) * kPowersOfTen[9 - places]);
    const nanoseconds finer = fraction() / kPowersOfTen[places];
    const auto days = std::chrono::floor<std::chrono::days>(since);
    if (!rest_.empty() || Date(days) > kLastDate) fail();
    return {Date(days), since - days + part + finer, minutes(0)};
  }

  /// A spreadsheet counts days from the end of 1899, and keeps a time to the millisecond.
  Stamp serial() {
    constexpr Date kDayZero(std::chrono::year(1899) / 12 / 30);
    const std::chrono::days day(value_of(digits()));
    if (!take_any(".,")) return {kDayZero + day, {}, {}};
    const std::string_view part = digits().substr(0, 10);
    const std::int64_t scale = power_of_ten(static_cast<int>(part.size()));
    // Six places cannot tell one millisecond from the next.
    const std::int64_t step = part.size() < 9 ? 1000 : 1;
    const std::chrono::milliseconds clock((value_of(part) * 86'400'000 / step + scale / 2) / scale * step);
    if (day.count() == 0) return {{}, clock, {}};
    return {kDayZero + day, value_of(part) == 0 ? std::nullopt : std::optional<nanoseconds>(clock), {}};
  }

  void skip_weekday() {
    constexpr std::array<std::string_view, 7> kDays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};
    const std::string name = StampReader(*this).word();
    if (name.size() < 3 || std::ranges::none_of(kDays, [&](auto day) { return day.starts_with(name); }))
      return;
    word();
    skip_any(",. ");
  }

  /// As in `10:00 ET` or `10:00 Europe/Zurich`.
  std::optional<minutes> offset_of_place(const Stamp& stamp) {
    const std::string_view name = trim(rest_);
    const bool is_place = name.find('/') != std::string_view::npos && absl::ascii_isupper(name.front()) &&
                          name.find_first_of(".: ") == std::string_view::npos;
    absl::TimeZone zone;
    if (!stamp.date || (name != "ET" && !is_place) ||
        !absl::LoadTimeZone(is_place ? std::string(name) : "America/New_York", &zone))
      return std::nullopt;
    const auto local =
        std::chrono::floor<seconds>(*stamp.date + stamp.clock.value_or(nanoseconds())).time_since_epoch();
    const absl::TimeZone::TimeInfo found = zone.At(absl::CivilSecond(1970) + local.count());
    if (found.kind != absl::TimeZone::TimeInfo::UNIQUE)
      fail("was skipped or repeated when the clocks changed: use an offset, as -05:00");
    rest_ = {};
    return std::chrono::floor<minutes>(local - seconds(absl::ToUnixSeconds(found.pre)));
  }

  /// Java and JavaScript name the zone after its offset.
  void skip_zone_name(const Stamp& stamp) {
    const std::string_view name = trim(rest_);
    if (stamp.offset &&
        ((name.starts_with('[') && name.ends_with(']')) || (name.starts_with('(') && name.ends_with(')'))))
      rest_ = {};
  }

  int month_by_name() {
    const std::string name = word();
    const auto* found = std::ranges::find_if(kMonths, [&](auto month) { return month.starts_with(name); });
    if (name.size() < 3 || found == kMonths.end()) fail();
    return static_cast<int>(found - kMonths.begin()) + 1;
  }

  int closing_year() {
    skip_any("/.- ,");
    const std::string_view year = digits();
    if (year.size() != 2 && year.size() != 4) fail();
    const auto value = static_cast<int>(value_of(year));
    if (year.size() == 4) return value;
    return value + (value < 69 ? 2000 : 1900);
  }

  [[nodiscard]] bool at_digit() const { return !rest_.empty() && is_digit(rest_.front()); }

  Date date() {
    if (!at_digit()) {
      const int month = month_by_name();
      skip_any("-. ");
      const int day = number(1, 2);
      return checked(closing_year(), month, day);
    }
    const std::size_t leading = StampReader(*this).digits().size();
    if (leading == 4 || leading == 8 || leading == 14) {
      const int year = number(4, 4);
      if (leading == 4 && !take_any("-/.")) fail();
      const int month = at_digit() ? number(1, 2) : month_by_name();
      if (leading == 4 && !take_any("-/.")) fail();
      const int day = number(1, 2);
      if (leading == 4 && at_digit()) fail();
      return checked(year, month, day);
    }
    const int first = number(1, 2);
    if (order_ == DateOrder::kUnknown && rest_.starts_with('.')) order_ = DateOrder::kDayFirst;
    if (!take_any("/.- ") && (rest_.empty() || !absl::ascii_isalpha(rest_.front()))) fail();
    skip_any(" ");
    if (!at_digit()) {
      const int month = month_by_name();
      return checked(closing_year(), month, first);
    }
    const int second = number(1, 2);
    if (at_digit()) fail();
    const int year = closing_year();
    if (order_ == DateOrder::kUnknown && first != second) {
      fail("could have the day or the month first: give --date-order dmy or --date-order mdy");
    }
    return order_ == DateOrder::kDayFirst ? checked(year, second, first) : checked(year, first, second);
  }

  [[nodiscard]] Date checked(int year, int month, int day) const {
    const auto civil = std::chrono::year(year) / month / day;
    if (!civil.ok()) fail("is not a day of the calendar");
    if (Date(civil) <= kFirstDate || Date(civil) >= kLastDate)
      fail("must be in the years 1678 to 2261, and not their first or last day");
    return civil;
  }

  nanoseconds clock() {
    int hour = number(1, 2);
    const bool colons = take_any(":");
    const int minute = number(2, 2);
    const bool has_seconds = colons ? take_any(":") : at_digit();
    const int second = has_seconds ? number(2, 2) : 0;
    const nanoseconds part = has_seconds ? fraction() : nanoseconds();
    skip_any(" \u202F");
    const std::string_view before_word = rest_;
    if (const std::string half = word(); half == "am" || half == "pm") {
      if (hour < 1 || hour > 12) fail();
      hour = hour % 12 + (half == "pm" ? 12 : 0);
    } else {
      rest_ = before_word;
    }
    // The sixtieth second is a leap second, which FIX allows.
    if (hour > 23 || minute > 59 || second > 60) fail("is not a time of day");
    return hours(hour) + minutes(minute) + seconds(second) + part;
  }

  std::optional<minutes> offset() {
    skip_any(" ");
    if (rest_.empty()) return std::nullopt;
    if (const std::string name = word(); !name.empty()) {
      const auto* zone = std::ranges::find(kZoneHours, name, &std::pair<std::string_view, int>::first);
      if (zone == kZoneHours.end())
        fail("ends in a zone that is unknown or ambiguous: use an offset, as -06:00");
      if (rest_.empty() || zone->second != 0) return hours(zone->second);
    }
    const bool west = rest_.starts_with('-');
    if (!take_any("+-")) fail();
    const int hour = number(1, 2);
    const int minute = take_any(":") || at_digit() ? number(2, 2) : 0;
    if (hour > 23 || minute > 59) fail();
    return (hours(hour) + minutes(minute)) * (west ? -1 : 1);
  }

  std::string_view text_;
  std::string_view rest_;
  std::string_view column_;
  DateOrder order_;
};

}  // namespace

bool is_serial_date(std::string_view text) {
  const std::size_t mark = std::min(text.find_first_not_of("0123456789"), text.size());
  const bool has_fraction = mark + 1 < text.size() && (text[mark] == '.' || text[mark] == ',') &&
                            std::ranges::all_of(text.substr(mark + 1), is_digit);
  return (mark == 5 && text[0] >= '2' && text[0] <= '6' && (mark == text.size() || has_fraction)) ||
         (mark == 1 && text[0] == '0' && has_fraction);
}

Stamp read_stamp(std::string_view text, DateOrder order, std::string_view column) {
  // A broker's "12/03/2018 as of 11/30/2018" was posted on the first date, and happened on the second.
  constexpr std::string_view kAsOf = " as of ";
  const std::size_t as_of =
      !text.empty() && is_digit(text.front()) ? text.find(kAsOf) : std::string_view::npos;
  return StampReader(as_of == std::string_view::npos ? text : text.substr(as_of + kAsOf.size()), order,
                     column)
      .read();
}

std::optional<DateOrder> order_shown_by(std::string_view text) {
  return StampReader(text, DateOrder::kUnknown, {}).order_shown();
}

}  // namespace deltamatch
