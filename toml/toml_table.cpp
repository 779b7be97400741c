#include "toml/toml_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "deltamatch/reading.hpp"
#include "values/nearest.hpp"
#include "values/text.hpp"

namespace deltamatch::toml_table {
namespace {

const toml::table& table_at(const toml::node& node) {
  if (!node.is_table()) fail(node.source(), "expected a table");
  return *node.as_table();
}

}  // namespace

void fail(const toml::source_region& where, std::string_view reason) {
  const std::string file = where.path ? printable(*where.path) : "";
  if (!where.begin) throw InputError(fmt::format("{}: {}", file, reason));
  throw InputError(fmt::format("{}:{}:{}: {}", file, where.begin.line, where.begin.column, reason));
}

toml::table parse_file(const std::string& path) {
  try {
    return toml::parse_file(path);
  } catch (const toml::parse_error& error) {
    fail(error.source(), error.description());
  }
}

void allow_only(const toml::table& table, std::span<const std::string_view> keys) {
  for (const auto& [key, value] : table) {
    if (std::find(keys.begin(), keys.end(), key.str()) != keys.end()) continue;
    fail(key.source(), fmt::format("unknown key {}; the keys here are {}{}", in_quotes(key.str()),
                                   fmt::join(keys, ", "), did_you_mean(key.str(), keys)));
  }
}

std::string text(const toml::node& node) {
  if (!node.is_string()) fail(node.source(), "expected text in quotes");
  return node.as_string()->get();
}

std::vector<std::string> texts(const toml::node& node) {
  if (!node.is_array()) return {text(node)};
  std::vector<std::string> all;
  for (const toml::node& item : *node.as_array()) all.push_back(text(item));
  return all;
}

bool flag(const toml::node& node) {
  if (!node.is_boolean()) fail(node.source(), "expected true or false");
  return node.as_boolean()->get();
}

std::int64_t integer(const toml::node& node, std::int64_t least, std::int64_t most) {
  if (!node.is_integer() || node.as_integer()->get() < least || node.as_integer()->get() > most) {
    fail(node.source(), fmt::format("expected a whole number from {} to {}", least, most));
  }
  return node.as_integer()->get();
}

Decimal decimal(const toml::node& node) {
  if (node.is_integer()) return node.as_integer()->get();
  // The shortest text of a TOML float is the text that was typed, up to 15 digits.
  const auto value =
      Decimal::parse(node.is_floating_point() ? fmt::to_string(node.as_floating_point()->get()) : text(node));
  if (!value) fail(node.source(), "expected a number");
  return *value;
}

const toml::node& required(const toml::table& parent, std::string_view key) {
  if (!parent.contains(key)) fail(parent.source(), fmt::format("`{}` is required here", key));
  return *parent.get(key);
}

std::string text(const toml::table& parent, std::string_view key) {
  return parent.contains(key) ? text(*parent.get(key)) : "";
}

std::string path_at(const toml::table& parent, std::string_view key, const std::filesystem::path& folder) {
  return parent.contains(key) ? (folder / text(parent, key)).lexically_normal().string() : "";
}

const toml::table& section(const toml::table& parent, std::string_view key) {
  static const toml::table kEmpty;
  return parent.contains(key) ? table_at(*parent.get(key)) : kEmpty;
}

std::vector<const toml::node*> list(const toml::table& parent, std::string_view key) {
  std::vector<const toml::node*> items;
  const toml::node* node = parent.get(key);
  if (node == nullptr) return items;
  if (!node->is_array()) return {node};
  for (const toml::node& item : *node->as_array()) items.push_back(&item);
  return items;
}

std::vector<const toml::table*> sections(const toml::table& parent, std::string_view key) {
  std::vector<const toml::table*> tables;
  for (const toml::node* item : list(parent, key)) tables.push_back(&table_at(*item));
  return tables;
}

ReadOptions read_options_in(const toml::table& table) {
  return {.timezone = text(table, "timezone"),
          .date_order = text(table, "date_order"),
          .decimal = text(table, "decimal"),
          .encoding = text(table, "encoding"),
          .account = text(table, "account"),
          .currency = text(table, "currency"),
          .sheet = text(table, "sheet"),
          .table = text(table, "table")};
}

}  // namespace deltamatch::toml_table
