#pragma once

#include <map>
#include <string>
#include <string_view>

namespace deltamatch {

/// Of a request or a message, packed or unpacked.
constexpr std::size_t kMostBodyBytes = std::size_t{64} << 20;

/// By name in lower case.
struct Headers : std::map<std::string, std::string, std::less<>> {
  using map::map;

  /// Empty if there is none.
  [[nodiscard]] std::string_view value(std::string_view name) const {
    const auto found = find(name);
    return found == end() ? std::string_view() : found->second;
  }
};

}  // namespace deltamatch
