#include "feeds/workbook/cell_text.hpp"

#include <absl/strings/ascii.h>
#include <absl/time/civil_time.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "deltamatch/decimal.hpp"
#include "feeds/workbook/package.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

std::optional<double> stored_double(std::string_view stored) {
  double value = 0;
  const auto [end, fault] = std::from_chars(stored.begin(), stored.end(), value);
  return fault == std::errc() && end == stored.end() && std::isfinite(value) ? std::optional(value)
                                                                             : std::nullopt;
}

/// The letters of a format's first section that stand for parts of the value, in lower case.
std::string format_letters(std::string_view code) {
  std::string letters;
  for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    if (code[at] == '"' || code[at] == '[') {
      at = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
    } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      ++at;
    } else {
      letters += absl::ascii_tolower(static_cast<unsigned char>(code[at]));
    }
  }
  return letters;
}

/// Takes an `_xHHHH_` off the front.
std::optional<wchar_t> take_escape(std::string_view& text) {
  unsigned unit = 0;
  if (text.size() < 7 || !text.starts_with("_x") || text[6] != '_' ||
      std::from_chars(&text[2], &text[6], unit, 16).ptr != &text[6])
    return std::nullopt;
  text.remove_prefix(7);
  return static_cast<wchar_t>(unit);
}

}  // namespace

NumberStyle NumberStyle::of(unsigned id, std::string_view code) {
  const auto is_within = [&](unsigned first, unsigned last) { return id >= first && id <= last; };
  if (code.empty()) {
    // From 27 to 36, and from 50 on, they are East Asian and Thai.
    const bool is_clock = is_within(18, 21) || is_within(32, 33) || is_within(45, 47) || is_within(75, 76);
    const bool is_date = is_within(14, 22) || is_within(27, 36) || is_within(50, 58) || is_within(71, 81);
    return {is_date && !is_clock, is_clock || id == 22};
  }
  if (code.find_first_not_of('0') == std::string_view::npos)
    return {.least_digits = std::min<std::size_t>(code.size(), 32)};
  const std::string letters = format_letters(code);
  const auto has_any = [&](const char* wanted) { return letters.find_first_of(wanted) != std::string::npos; };
  // Some writers leave a currency's letters unquoted, as in `0.00 USD`.
  if (has_any("#?") || letters.find('0') < letters.find_first_of("hs") ||
      letters.find("general") != std::string::npos)
    return {};
  return {has_any("yd") || (has_any("m") && !has_any("hs")), has_any("hs")};
}

std::string unescaped_text(std::string_view stored) {
  std::string text;
  for (std::size_t at = 0; (at = stored.find("_x")) != std::string_view::npos;) {
    text += stored.substr(0, at);
    stored.remove_prefix(at);
    if (const auto unit = take_escape(stored)) {
      wchar_t point = *unit;
      if (point >= 0xD800 && point < 0xDC00)
        point = 0x10000 + ((point & 0x3FF) << 10) + (take_escape(stored).value_or(0) & 0x3FF);
      text += pugi::as_utf8(std::wstring(1, point));
    } else {
      text += '_';
      stored.remove_prefix(1);
    }
  }
  return text += stored;
}

std::string string_text(pugi::xml_node item) {
  std::string text;
  for (const pugi::xml_node child : item.children()) {
    const std::string_view name = local_name(child.name());
    if (name != "t" && name != "r") continue;
    for (const pugi::xml_node piece : (name == "t" ? child : child_named(child, "t")).children())
      text += unescaped_text(piece.value());
  }
  return text;
}

std::string number_cell_text(std::string_view stored, std::size_t least_digits, char decimal_mark) {
  // An id may have more digits than a double holds.
  if (std::ranges::all_of(stored, is_digit)) return fmt::format("{:0>{}}", stored, least_digits);
  const auto value = stored_double(stored);
  if (!value) return std::string(stored);
  constexpr double kLastExactWhole = 0x1p53;
  // In this form, an id that has lost digits is rejected.
  if (std::abs(*value) > kLastExactWhole) return fmt::format("{:.14E}", *value);
  if (*value == std::trunc(*value))
    return fmt::format("{:0{}}", std::llround(*value), std::max<std::size_t>(least_digits, 1));
  // A spreadsheet shows 15 digits. Those after them come from the binary form.
  std::string text = fmt::format("{:.15g}", *value);
  if (text.find('e') != std::string::npos) text = Decimal::parse(text).value_or(0).to_string();
  std::ranges::replace(text, '.', decimal_mark);
  return text;
}

std::string date_cell_text(std::string_view stored, const NumberStyle& style, bool counts_from_1904) {
  constexpr double kDaysToYear10000 = 2'958'466;
  constexpr double kSecondsInDay = 86'400;
  const auto days = stored_double(stored);
  if (!days || *days < 0 || *days >= kDaysToYear10000) return {};
  // A writer that keeps few places cannot hit the second that it means.
  const auto places = static_cast<double>(stored.size() - std::min(stored.find('.'), stored.size() - 1) - 1);
  const double seconds = *days * kSecondsInDay;
  const bool is_on_second =
      std::abs(seconds - std::round(seconds)) <= kSecondsInDay / std::pow(10, places) / 2;
  const std::int64_t millis = is_on_second ? std::llround(seconds) * 1000 : std::llround(seconds * 1000);
  // The count from 1900 has a 29 February that never was.
  const absl::CivilSecond zero =
      counts_from_1904 ? absl::CivilSecond(1904, 1, 1) : absl::CivilSecond(1899, 12, *days < 60 ? 31 : 30);
  const absl::CivilSecond at = zero + millis / 1000;
  std::string clock = fmt::format("{:02}:{:02}:{:02}", at.hour(), at.minute(), at.second());
  if (millis % 1000 != 0) clock += fmt::format(".{:03}", millis % 1000);
  if (*days < 1) return clock;
  const std::string date = fmt::format("{}-{:02}-{:02}", at.year(), at.month(), at.day());
  return style.has_clock || clock != "00:00:00" ? date + ' ' + clock : date;
}

}  // namespace deltamatch
