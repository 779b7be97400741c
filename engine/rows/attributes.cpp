#include "engine/rows/attributes.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace deltamatch {

std::uint32_t NameTable::intern(std::string_view name) {
  if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
  const auto number = static_cast<std::uint32_t>(names_.size());
  numbers_.emplace(names_.emplace_back(name), number);
  return number;
}

void NameTable::truncate(std::size_t size) {
  for (; names_.size() > size; names_.pop_back()) numbers_.erase(names_.back());
}

void append_attribute(std::string& packed, AttributeColumn column, std::string_view value) {
  if (value.empty()) return;
  std::array<char, sizeof column + kMaxVarintSize> head{};
  char* out = head.data();
  put_bytes(out, column);
  put_varint(out, value.size());
  packed.append(head.data(), static_cast<std::size_t>(out - head.data())).append(value);
}

std::string merge_attributes(std::string_view base, std::string_view changes) {
  std::map<AttributeColumn, std::string_view> values;
  for (const std::string_view packed : {base, changes}) {
    for_each_attribute(packed,
                       [&](AttributeColumn column, std::string_view value) { values[column] = value; });
  }
  std::string merged;
  for (const auto& [column, value] : values) append_attribute(merged, column, value);
  return merged;
}

}  // namespace deltamatch
