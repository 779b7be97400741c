#pragma once

#include <cstddef>
#include <string_view>

namespace deltamatch {

constexpr int kMaxJsonDepth = 64;

/// One value of a JSON array, or of a run of values, found without parsing it.
struct JsonElement {
  std::size_t begin;
  std::size_t end;
  /// False if the text ran out first.
  bool complete;
  bool too_deep;
};

/// The next element at or after `from`, past any blanks, commas and the array's own brackets; it is empty if
/// there is none. A broken element is ended early, where the next seems to start, so that it costs no other.
JsonElement next_json_element(std::string_view text, std::size_t from);

}  // namespace deltamatch
