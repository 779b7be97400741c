#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace deltamatch {

/// One sheet of a workbook as CSV, or a whole CSV file.
struct Sheet {
  /// Where the user finds a line of `text`, which is counted from 0.
  [[nodiscard]] std::uint32_t row_of(std::size_t line) const {
    return line < rows.size() ? rows[line] : static_cast<std::uint32_t>(line + 1);
  }

  std::string text;
  /// Empty for a CSV file, as are the rest.
  std::string name{};
  /// Of each line. Empty rows are left out, and a cell may have several lines.
  std::vector<std::uint32_t> rows{};
  /// How many cells each row has.
  std::size_t width = 0;
  bool is_hidden = false;
  /// For the summary, if it is read.
  std::vector<std::string> notes{};
};

/// For messages: `file[sheet]`, unless `sheet` is empty.
inline std::string source_name(const std::string& file, const std::string& sheet) {
  return sheet.empty() ? file : file + '[' + sheet + ']';
}

}  // namespace deltamatch
