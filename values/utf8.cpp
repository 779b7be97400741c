#include <simdjson.h>

#include <algorithm>

#include "values/text.hpp"

namespace deltamatch {

std::string legible(std::string_view text) {
  std::string shown(text);
  if (!is_utf8(text))
    std::replace_if(
        shown.begin(), shown.end(), [](char c) { return (c & 0x80) != 0; }, '?');
  return shown;
}

bool is_utf8(std::string_view text) {
  return simdjson::validate_utf8(text.data(), text.size());
}

}  // namespace deltamatch
