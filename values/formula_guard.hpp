#pragma once

#include <string_view>

/// A spreadsheet runs a cell that starts like a formula, so CSV has such text behind a `'`.
namespace deltamatch {

/// Text that already looks guarded is guarded again, so that reading takes off only what writing put on.
inline bool needs_guard(std::string_view text) {
  for (const char c : text) {
    if (c != '\'') return c == '=' || c == '+' || c == '-' || c == '@' || c == '\t' || c == '\r';
  }
  return false;
}

inline std::string_view unguarded(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

}  // namespace deltamatch
