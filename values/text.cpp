#include "values/text.hpp"

#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <fnmatch.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "deltamatch/tables.hpp"
#include "values/words.hpp"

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

bool is_pattern(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

bool selects(std::string_view filter, std::string_view text) {
  return filter.empty() || filter == text ||
         (is_pattern(filter) && fnmatch(std::string(filter).c_str(), std::string(text).c_str(), 0) == 0);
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
  return kWords<Action>.at(static_cast<std::size_t>(action));
}

std::string_view to_string(Side side) {
  return kWords<Side>.at(static_cast<std::size_t>(side));
}

std::string_view to_string(Effect effect) {
  return kWords<Effect>.at(static_cast<std::size_t>(effect));
}

std::string_view to_string(Warning::Kind kind) {
  constexpr auto kKinds = std::to_array<std::string_view>(
      {"no_effect", "shortfall", "open_derivative", "assumed", "amount_mismatch", "look_alike"});
  return kKinds.at(static_cast<std::size_t>(kind));
}

std::string source_of(const Warning& warning) {
  return (warning.file.empty() ? "row " : warning.file + ':') + std::to_string(warning.line);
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
