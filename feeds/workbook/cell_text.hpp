#pragma once

#include <cstdint>
#include <pugixml.hpp>
#include <string>
#include <string_view>

/// What a workbook stores in a cell, as the text that CSV would have.
namespace deltamatch {

/// As much of a number format as changes what the number means.
struct NumberStyle {
  /// `code` is empty for a format that is built in.
  static NumberStyle of(unsigned id, std::string_view code);

  bool has_date = false;
  bool has_clock = false;
  /// A format such as `00000` keeps the leading zeros of a code.
  std::size_t least_digits = 0;
};

/// Of a shared or inline string: its runs together, without their phonetic guides.
std::string string_text(pugi::xml_node item);
/// Undoes `_xHHHH_`.
std::string unescaped_text(std::string_view stored);

std::string number_cell_text(std::string_view stored, std::size_t least_digits, char decimal_mark);
/// In ISO 8601. Empty if `stored` is no day of the calendar.
std::string date_cell_text(std::string_view stored, const NumberStyle& style, bool counts_from_1904);

}  // namespace deltamatch
