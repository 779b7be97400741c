#include "values/text.hpp"

#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

#include "deltamatch/tables.hpp"

namespace deltamatch {

std::string_view trim_edges(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
  }
  return text;
}

bool same_ignoring_case(std::string_view left, std::string_view right) {
  return absl::EqualsIgnoreCase({left.data(), left.size()}, {right.data(), right.size()});
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte == 0x7F) {
      absl::StrAppendFormat(&shown, "\\x%02X", byte);
    } else {
      shown += c;
    }
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  std::size_t kept = 80;
  if (text.size() <= kept) return '"' + printable(text) + '"';
  while (kept > 0 && (text[kept] & 0xC0) == 0x80) --kept;
  return '"' + printable(text.substr(0, kept)) + "…\"";
}

std::uint64_t hash_text(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

std::uint64_t hash_text(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

std::string_view to_string(Action action) {
  constexpr std::array<std::string_view, 5> kWords{"new", "amend", "cancel", "split", "expire"};
  return kWords.at(static_cast<std::size_t>(action));
}

std::string_view to_string(Side side) {
  constexpr std::array<std::string_view, 3> kWords{"", "buy", "sell"};
  return kWords.at(static_cast<std::size_t>(side));
}

std::string_view to_string(Effect effect) {
  constexpr std::array<std::string_view, 3> kWords{"", "open", "close"};
  return kWords.at(static_cast<std::size_t>(effect));
}

std::string describe(const Reject& reject) {
  if (reject.column.empty()) return printable(reject.reason);
  return printable(reject.column) + (reject.value.empty() ? "" : ' ' + in_quotes(reject.value)) + ": " +
         printable(reject.reason);
}

std::string to_string(const Reject& reject) {
  return (reject.file.empty() ? "row " : printable(reject.file) + ':') + std::to_string(reject.line) + ": " +
         describe(reject);
}

}  // namespace deltamatch
