#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "deltamatch/reading.hpp"

/// Reading settings out of TOML. Every fault is an `InputError` that names the file, line and column.
namespace deltamatch::toml_table {

toml::table parse_file(const std::string& path);

[[noreturn]] void fail(const toml::source_region& where, std::string_view reason);

/// A misspelt key would otherwise be a setting that silently does nothing.
void allow_only(const toml::table& table, std::span<const std::string_view> keys);
inline void allow_only(const toml::table& table, std::initializer_list<std::string_view> keys) {
  allow_only(table, std::span(keys.begin(), keys.size()));
}

std::string text(const toml::node& node);
/// One text, or a list of them.
std::vector<std::string> texts(const toml::node& node);
bool flag(const toml::node& node);
std::int64_t integer(const toml::node& node, std::int64_t least, std::int64_t most);
Decimal decimal(const toml::node& node);
const toml::node& required(const toml::table& parent, std::string_view key);

/// These give an empty result for a key that is absent.
std::string text(const toml::table& parent, std::string_view key);
std::string path_at(const toml::table& parent, std::string_view key, const std::filesystem::path& folder);
const toml::table& section(const toml::table& parent, std::string_view key);
std::vector<const toml::node*> list(const toml::table& parent, std::string_view key);
std::vector<const toml::table*> sections(const toml::table& parent, std::string_view key);

/// The keys that a profile and the config's `[input]` have in common.
ReadOptions read_options_in(const toml::table& table);

}  // namespace deltamatch::toml_table
