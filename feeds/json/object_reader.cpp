#include "feeds/json/object_reader.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "feeds/block.hpp"
#include "feeds/json/elements.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

static_assert(TextBuffer::kPadding >= simdjson::SIMDJSON_PADDING);

/// A number keeps its digits as written, and a nested value its JSON.
std::string_view cell_of(simdjson::ondemand::value value) {
  using Type = simdjson::ondemand::json_type;
  switch (value.type()) {
    case Type::string:
      return value.get_string();
    case Type::object:
    case Type::array:
      return simdjson::to_json_string(value);
    case Type::null:
      if (trim(value.raw_json_token()) != "null") throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
      return {};
    case Type::boolean:
      return value.get_bool().value() ? "true" : "false";
    default:
      return value.raw_json_token();
  }
}

/// Kafka Connect's decimal: a big-endian two's complement number in Base64, and its places.
std::string connect_decimal(std::string_view column, std::string_view base64, std::string_view places) {
  std::string bytes;
  if (!absl::Base64Unescape({base64.data(), base64.size()}, &bytes) || bytes.empty() || bytes.size() > 32)
    throw RowError(column, base64, "is not a decimal in Base64");
  boost::multiprecision::int512_t value = static_cast<signed char>(bytes.front());
  for (const char byte : bytes.substr(1)) value = value * 256 + static_cast<unsigned char>(byte);
  const std::string text = value.str() + (places.starts_with('-') ? "e" + std::string(places.substr(1))
                                                                  : "e-" + std::string(places));
  const auto number = Decimal::parse(text);
  return number ? number->to_string() : text;
}

}  // namespace

void ObjectReader::read(std::string_view text) {
  if (!text.starts_with('{')) throw RowError("", "", "is not a JSON object");
  const auto nesting = std::ranges::count(text, '[') + std::ranges::count(text, '{');
  if (nesting > kMaxJsonDepth && next_json_element(text, 0).too_deep)
    throw RowError("", "", "is nested more than 64 deep");
  try {
    read_members(text);
    if (nesting > 1) open_envelope();
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::UTF8_ERROR) throw RowError("", "", kNotUtf8);
    throw RowError(keys.size() > cells.size() ? keys.back() : "", "",
                   std::string("is not valid JSON: ") + error.what());
  }
  cells.emplace_back();
}

void ObjectReader::read_members(std::string_view text) {
  keys.clear();
  cells.clear();
  simdjson::ondemand::document document =
      parser_.iterate(text.data(), text.size(), text.size() + TextBuffer::kPadding);
  for (auto field : document.get_object()) {
    keys.push_back(field.unescaped_key());
    cells.push_back(trim(cell_of(field.value())));
  }
  if (document.current_location().error() == simdjson::SUCCESS)
    throw RowError("", "", "has more after its JSON object");
}

std::string_view ObjectReader::member(std::string_view key) const {
  const auto found = std::ranges::find(keys, key);
  return found == keys.end() ? "" : cells[static_cast<std::size_t>(found - keys.begin())];
}

void ObjectReader::open_envelope() {
  decoded_.clear();
  // A value that was a string lies in the parser's own buffer, which the next object overwrites.
  const auto held = [&](std::string_view json) {
    return std::string_view(decoded_.emplace_back(json).append(TextBuffer::kPadding, ' '))
        .substr(0, json.size());
  };
  std::string_view schema;
  if (member("payload").starts_with('{') && keys.size() <= 2) {
    schema = held(member("schema"));
    read_members(held(member("payload")));
  }
  const std::string_view row = member(member("op") == "d" ? "before" : "after");
  if (member("op").empty() || !row.starts_with('{')) return;
  const std::string_view operation = held(member("op"));
  read_members(held(row));
  if (!schema.empty()) apply_schema(schema);
  keys.emplace_back("__op");
  cells.push_back(operation);
}

void ObjectReader::apply_schema(std::string_view schema) {
  for (const auto part : schema_parser_.parse(schema.data(), schema.size())["fields"]) {
    if (part["field"].get_string().value() != "after") continue;
    for (const auto column : part["fields"]) {
      const auto key = std::ranges::find(keys, column["field"].get_string().value());
      std::string_view type;
      if (key == keys.end() || column["name"].get(type) != simdjson::SUCCESS) continue;
      std::string_view& cell = cells[static_cast<std::size_t>(key - keys.begin())];
      if (cell.empty()) continue;
      if (type.ends_with(".Decimal")) {
        cell = decoded_.emplace_back(connect_decimal(*key, cell, column["parameters"]["scale"].get_string()));
      } else if (type.ends_with(".VariableScaleDecimal")) {
        simdjson::dom::parser parser;
        const simdjson::dom::element value = parser.parse(cell.data(), cell.size());
        cell = decoded_.emplace_back(connect_decimal(*key, value["value"].get_string(),
                                                     std::to_string(value["scale"].get_int64().value())));
      } else if (int days = 0; type.ends_with(".Date") &&
                               absl::SimpleAtoi({cell.data(), cell.size()}, &days) &&
                               std::abs(days) < 100'000) {
        cell = decoded_.emplace_back(to_string(Date(std::chrono::days(days))));
      }
    }
  }
}

}  // namespace deltamatch
