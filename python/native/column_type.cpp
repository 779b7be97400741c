#include "python/native/column_type.hpp"

#include <fmt/format.h>

#include <charconv>

#include "feeds/source.hpp"
#include "values/text.hpp"

namespace deltamatch::bindings {
namespace {

using Kind = ColumnType::Kind;

/// Takes the character after it too.
int take_number(std::string_view& text, int if_none = 0) {
  int number = if_none;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  text = {end == text.end() ? end : end + 1, text.end()};
  return number;
}

/// A name, or an offset such as `+07:30`.
absl::TimeZone arrow_zone(std::string_view text) {
  if (text.front() != '+' && text.front() != '-') return zone_named(std::string(text));
  const int sign = text.front() == '-' ? -1 : 1;
  text.remove_prefix(1);
  const int hours = take_number(text);
  return absl::FixedTimeZone(sign * (hours * 3600 + take_number(text) * 60));
}

std::optional<ColumnType> temporal_type(std::string_view format) {
  if (format == "tdD") return ColumnType{Kind::kDate, 4};
  if (format == "tdm") return ColumnType{Kind::kDate, 8};
  const std::size_t unit = std::string_view("smun").find(format[2]);
  if (unit == std::string_view::npos) return std::nullopt;
  const int places = 3 * static_cast<int>(unit);
  if (format[1] == 't') return ColumnType{Kind::kClock, places > 3 ? 8U : 4U, places};
  if (format[1] != 's') return std::nullopt;
  return ColumnType{Kind::kTimestamp, 8, places,
                    format.size() > 4 ? std::optional(arrow_zone(format.substr(4))) : std::nullopt};
}

std::optional<ColumnType> type_written(std::string_view format) {
  if (format.starts_with("d:")) {
    format.remove_prefix(2);
    take_number(format);
    const int places = take_number(format);
    return ColumnType{Kind::kDecimal, static_cast<std::size_t>(take_number(format, 128) / 8), places};
  }
  if (format.starts_with('t') && format.size() >= 3) return temporal_type(format);
  if (format == "vu") return ColumnType{Kind::kTextView, 16};
  if (format.size() != 1) return std::nullopt;
  if (const std::size_t at = std::string_view("cCsSiIlL").find(format); at != std::string_view::npos)
    return ColumnType{at % 2 == 0 ? Kind::kSigned : Kind::kUnsigned, std::size_t{1} << at / 2};
  if (format == "f" || format == "g") return ColumnType{Kind::kFloat, format == "f" ? 4U : 8U};
  if (format == "u" || format == "U") return ColumnType{Kind::kText, format == "u" ? 4U : 8U};
  if (format == "b" || format == "n") return ColumnType{format == "b" ? Kind::kBool : Kind::kNull};
  return std::nullopt;
}

std::string type_in_words(std::string_view format) {
  constexpr auto kWords =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"+s", "structs"},
                                                                    {"+m", "maps"},
                                                                    {"+u", "unions"},
                                                                    {"+r", "run-end encoded values"},
                                                                    {"+", "lists"},
                                                                    {"tD", "durations"},
                                                                    {"ti", "intervals"},
                                                                    {"e", "16-bit floats"},
                                                                    {"z", "bytes"},
                                                                    {"Z", "bytes"},
                                                                    {"vz", "bytes"},
                                                                    {"w", "bytes"}});
  for (const auto& [start, words] : kWords) {
    if (format.starts_with(start)) return std::string(words);
  }
  return "the Arrow type " + in_quotes(format);
}

}  // namespace

ColumnType ColumnType::of(const ArrowSchema& field) {
  const auto read = [&](const ArrowSchema& part) {
    if (const auto type = type_written(part.format); type && (&part == &field || part.dictionary == nullptr))
      return *type;
    throw InputError(fmt::format("the column {} holds {}: drop it, or cast it to text, a number or a time",
                                 in_quotes(field.name == nullptr ? "" : field.name),
                                 type_in_words(part.format)));
  };
  ColumnType type = read(field);
  if (field.dictionary != nullptr) type.values = std::make_shared<const ColumnType>(read(*field.dictionary));
  return type;
}

}  // namespace deltamatch::bindings
