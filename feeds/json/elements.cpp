#include "feeds/json/elements.hpp"

#include <algorithm>

#include "values/text.hpp"

namespace deltamatch {
namespace {

/// The offset of the closing quote. A string cannot hold a line end, so one that meets it ends there.
std::size_t string_end(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return at;
}

}  // namespace

JsonElement next_json_element(std::string_view text, std::size_t from) {
  JsonElement element{std::min(text.find_first_not_of(" \t\r\n,[]", from), text.size()), text.size(), false,
                      false};
  const auto ended = [&](std::size_t end) { return JsonElement{element.begin, end, true, element.too_deep}; };
  int depth = 0;
  // A bit for each open bracket, the innermost lowest: an object cannot follow a comma but in an array.
  std::uint64_t in_arrays = 0;
  char previous = 0;
  for (std::size_t at = element.begin; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      at = string_end(text, at);
    } else if (c == '{' || c == '[') {
      if (c == '{' && at > element.begin && previous != ':' && (in_arrays & 1) == 0) return ended(at);
      in_arrays = in_arrays << 1 | static_cast<unsigned>(c == '[');
      if (++depth > kMaxJsonDepth) element.too_deep = true;
    } else if ((c == '}' || c == ']') && depth > 0) {
      in_arrays >>= 1;
      if (--depth == 0) return ended(at + 1);
    } else if (c == '}') {
      return ended(at + 1);
    }
    if (!is_blank(c)) previous = c;
  }
  return element;
}

}  // namespace deltamatch
