#include "feeds/json/object_reader.hpp"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <functional>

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

}  // namespace

void ObjectReader::read(std::string_view text) {
  types_.clear();
  decoded_.clear();
  // In an array, nulls that follow one another are cut as one element.
  is_tombstone_ =
      text.starts_with("null") && text.find_first_not_of("nul,] \t\r\n") == std::string_view::npos;
  if (is_tombstone_) {
    keys.clear();
    return cells.assign(1, {});
  }
  if (!text.starts_with('{')) throw RowError("", "", "is not a JSON object");
  const auto nesting = std::ranges::count(text, '[') + std::ranges::count(text, '{');
  if (nesting > kMaxJsonDepth && next_json_element(text, 0).too_deep)
    throw RowError("", "", "is nested more than 64 deep");
  try {
    read_members(text);
    if (nesting > 1 || keys.size() <= 2) open_envelope();
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::UTF8_ERROR) throw RowError("", "", kNotUtf8);
    throw RowError(keys.size() > cells.size() ? keys.back() : "", "",
                   std::string("is not valid JSON: ") + error.what());
  }
  cells.emplace_back();
}

void ObjectReader::read_members(std::string_view text) {
  row_ = text;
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

void ObjectReader::set(std::string_view key, std::string value) {
  const auto at = static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
  if (at == keys.size()) {
    keys.push_back(key);
    cells.emplace_back();
  }
  cells[at] = decoded_.emplace_back(std::move(value));
}

/// A string is unescaped into the parser's buffer; any other value stays where it was.
bool ObjectReader::is_text(std::string_view cell) const {
  return std::less()(cell.data(), row_.data()) || !std::less()(cell.data(), row_.data() + row_.size());
}

ObjectReader::Type ObjectReader::type_of(std::string_view key) const {
  const auto found = std::ranges::find(types_, key, &std::pair<std::string_view, Type>::first);
  return found == types_.end() ? Type() : found->second;
}

void ObjectReader::open_envelope() {
  // A value that was a string lies in the parser's own buffer, which the next object overwrites.
  const auto held = [&](std::string_view json) {
    return std::string_view(decoded_.emplace_back(json).append(TextBuffer::kPadding, ' '))
        .substr(0, json.size());
  };
  const auto has = [&](std::string_view key) { return std::ranges::count(keys, key) != 0; };
  if (has("payload") && keys.size() <= 2) {
    is_tombstone_ = member("payload").empty() && (keys.size() == 1 || has("schema"));
    if (!member("payload").starts_with('{')) return;
    if (member("schema").starts_with('{')) read_schema(member("schema"));
    read_members(held(member("payload")));
  }
  if (member("op").empty()) return;
  const std::string_view row = member(member("op") == "d" ? "before" : "after");
  if (!row.starts_with('{') && !member("source").starts_with('{') && !has("before")) return;
  const std::string_view operation = held(member("op"));
  read_members(held(row.starts_with('{') ? row : "{}"));
  keys.push_back(kOperation);
  cells.push_back(operation);
}

void ObjectReader::read_schema(std::string_view schema) {
  simdjson::dom::array columns;
  if (schema_parser_.parse(schema.data(), schema.size())["fields"].get(columns) != simdjson::SUCCESS) return;
  const auto text = [](simdjson::simdjson_result<simdjson::dom::element> value) {
    return value.is_string() ? value.get_string().value() : std::string_view();
  };
  // A flattened row's schema lists its columns itself.
  for (const simdjson::dom::element part : simdjson::dom::array(columns)) {
    const std::string_view name = text(part["field"]);
    if ((name == "before" || name == "after") && part["fields"].is_array()) columns = part["fields"];
  }
  for (const simdjson::dom::element column : columns) {
    Type type{text(column["name"]), {}};
    const std::string_view places = text(column["parameters"]["scale"]);
    if (int scale = 0;
        type.name.ends_with(".Decimal") && absl::SimpleAtoi({places.data(), places.size()}, &scale))
      type.scale = scale;
    types_.emplace_back(text(column["field"]), type);
  }
}

}  // namespace deltamatch
