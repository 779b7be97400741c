#pragma once

#include <string_view>

/// A spreadsheet runs a cell that starts like a formula, so CSV has such text behind a `'`.
namespace deltamatch {

/// Text that already looks guarded is guarded again, so that reading takes off only what writing put on.
inline bool starts_like_formula(std::string_view text) {
  for (const char c : text) {
    if (c != '\'') return c == '=' || c == '+' || c == '-' || c == '@' || c == '\t' || c == '\r';
  }
  return false;
}

/// A plain negative number is no formula.
inline bool needs_guard(std::string_view text) {
  return starts_like_formula(text) &&
         (text.front() != '-' || text.size() < 2 || text.back() == '.' || text[1] == '.' ||
          text.find_first_not_of("0123456789.", 1) != std::string_view::npos ||
          text.find('.') != text.rfind('.'));
}

inline std::string_view unguarded(std::string_view cell) {
  return cell.starts_with('\'') && starts_like_formula(cell) ? cell.substr(1) : cell;
}

}  // namespace deltamatch
