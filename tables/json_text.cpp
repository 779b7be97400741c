#include "tables/json_text.hpp"

#include <fmt/format.h>

#include "feeds/block.hpp"

namespace deltamatch {

std::string json_string(std::string_view text) {
  std::string escaped = "\"";
  for (const char c : legible(text)) {
    if (static_cast<unsigned char>(c) < ' ') {
      escaped += fmt::format("\\u{:04x}", static_cast<int>(c));
      continue;
    }
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped + '"';
}

Json& Json::add(std::string_view key, std::string_view text) {
  return add_raw(key, json_string(text));
}

Json& Json::add_raw(std::string_view key, std::string_view value) {
  if (text_.size() > 1) text_ += ',';
  if (end_ == '}') text_.append(json_string(key)).push_back(':');
  text_ += value;
  return *this;
}

}  // namespace deltamatch
