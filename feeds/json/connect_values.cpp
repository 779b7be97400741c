#include "feeds/json/connect_values.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/time/time.h>
#include <simdjson.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "feeds/block.hpp"

namespace deltamatch {

bool is_plain_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("-.0123456789") == std::string_view::npos;
}

bool is_base64(std::string_view text) {
  return text.size() % 4 == 0 && std::ranges::all_of(text, [](char c) {
           return absl::ascii_isalnum(c) || c == '+' || c == '/' || c == '=';
         });
}

std::string connect_decimal(std::string_view column, std::string_view base64, int scale) {
  std::string bytes;
  if (!absl::Base64Unescape({base64.data(), base64.size()}, &bytes) || bytes.empty() || bytes.size() > 32)
    throw RowError(column, base64, "is not a decimal in Base64");
  boost::multiprecision::int512_t value = static_cast<signed char>(bytes.front());
  for (const char byte : bytes.substr(1)) value = value * 256 + static_cast<unsigned char>(byte);
  const std::string text = value.str() + 'e' + std::to_string(-std::int64_t{scale});
  const auto number = Decimal::parse(text);
  return number ? number->to_string() : text;
}

std::string variable_scale_decimal(std::string_view column, std::string_view json) {
  try {
    simdjson::dom::parser parser;
    const simdjson::dom::element parts = parser.parse(json.data(), json.size());
    const std::int64_t scale = std::clamp<std::int64_t>(parts["scale"].get_int64(), -1000, 1000);
    return connect_decimal(column, parts["value"].get_string(), static_cast<int>(scale));
  } catch (const simdjson::simdjson_error&) {
    throw RowError(column, json, "is not a decimal: it needs a scale and a value");
  }
}

std::string connect_time(std::string_view cell, std::string_view type) {
  // These end in Z, though the column has no zone.
  if (type.starts_with("io.debezium.time.Iso") && cell.ends_with('Z'))
    return std::string(cell.substr(0, cell.size() - 1));
  std::int64_t count = 0;
  if (!absl::SimpleAtoi({cell.data(), cell.size()}, &count)) return {};
  const auto written = [](const char* format, absl::Duration since) {
    return absl::FormatTime(format, absl::UnixEpoch() + since, absl::UTCTimeZone());
  };
  if ((type.empty() ? cell.size() == 5 : type.ends_with(".Date")) && count > -100'000 && count < 100'000)
    return written("%Y-%m-%d", absl::Hours(24 * count));
  absl::Duration since = absl::Milliseconds(count);
  if (type.find(".Micro") != std::string_view::npos) since = absl::Microseconds(count);
  if (type.find(".Nano") != std::string_view::npos) since = absl::Nanoseconds(count);
  if (type.ends_with("Timestamp")) return written("%Y-%m-%d %H:%M:%E*S", since);
  return type.ends_with("Time") ? written("%H:%M:%E*S", since) : "";
}

}  // namespace deltamatch
