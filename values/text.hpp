#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "values/digits.hpp"

namespace deltamatch {

constexpr bool is_blank(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

std::string_view trim_edges(std::string_view text);

/// Without blanks or no-break spaces at either end.
inline std::string_view trim(std::string_view text) {
  // Bytes of other scripts are negative here, so one comparison an end clears ordinary text.
  const auto ordinary = [](char c) { return static_cast<signed char>(c) > ' '; };
  return text.empty() || (ordinary(text.front()) && ordinary(text.back())) ? text : trim_edges(text);
}

bool is_utf8(std::string_view text);
/// Bytes that are not text would make a table, or a JSON document, unreadable.
std::string legible(std::string_view text);

bool same_ignoring_case(std::string_view left, std::string_view right);

/// Whether it has any of a shell pattern's marks.
bool is_pattern(std::string_view text);
/// Whether `filter` is empty, or is `text`, or is a shell pattern that fits it.
bool selects(std::string_view filter, std::string_view text);

/// The entry of a map whose key is `text`, or else the longest pattern that fits it.
template <class Map>
auto best_fit(const Map& entries, std::string_view text) {
  auto best = entries.find(text);
  if (best != entries.end()) return best;
  for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
    const std::size_t longest = best == entries.end() ? 0 : best->first.size();
    if (entry->first.size() > longest && selects(entry->first, text)) best = entry;
  }
  return best;
}

/// For a terminal or a log: control characters become `\xNN`.
std::string printable(std::string_view text);

/// A user's value inside a message: printable, in quotes, and cut if it is long.
std::string in_quotes(std::string_view text);

/// XXH3. Derived ids and stored files depend on its values.
std::uint64_t hash_text(std::string_view text);
std::uint64_t hash_text(std::string_view text, std::uint64_t seed);

/// Mixes `text` into a hash that is never stored, without a call if it is short.
template <class Load = LoadExactly>
std::uint64_t fold_text(std::string_view text, std::uint64_t hash) {
  if (text.empty()) return hash;
  if (text.size() > sizeof hash) return hash_text(text, hash);
  const UInt128 product =
      UInt128{(hash + text.size()) ^ Load()(text) ^ 0xA076'1D64'78BD'642F} * 0x9E37'79B9'7F4A'7C15;
  return static_cast<std::uint64_t>(product ^ product >> 64);
}

}  // namespace deltamatch
