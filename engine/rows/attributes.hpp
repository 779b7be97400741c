#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "values/packing.hpp"

namespace deltamatch {

/// Texts numbered in the order first seen: attribute columns, and the names of sources.
class NameTable {
 public:
  std::uint32_t intern(std::string_view name);
  [[nodiscard]] bool contains(std::string_view name) const { return numbers_.contains(name); }
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const {
    const auto found = numbers_.find(name);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }
  [[nodiscard]] const std::string& operator[](std::size_t number) const { return names_[number]; }
  [[nodiscard]] std::size_t size() const { return names_.size(); }
  void truncate(std::size_t size);

 private:
  std::deque<std::string> names_;
  absl::flat_hash_map<std::string_view, std::uint32_t> numbers_;
};

/// A row's attributes are packed as (column number, text) pairs. An empty one is left out.
using AttributeColumn = std::uint16_t;
constexpr std::size_t kMaxAttributeColumns = 1000;

void append_attribute(std::string& packed, AttributeColumn column, std::string_view value);

template <class Visit>
void for_each_attribute(std::string_view packed, Visit visit) {
  for (const char* in = packed.data(); in != packed.data() + packed.size();) {
    const auto column = take_bytes<AttributeColumn>(in);
    visit(column, take_text(in));
  }
}

/// `base` with `changes` laid over it, in column order, so that equal attributes pack to equal bytes.
std::string merge_attributes(std::string_view base, std::string_view changes);

}  // namespace deltamatch
