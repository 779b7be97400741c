#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "feeds/csv/records.hpp"
#include "feeds/csv/sheet.hpp"
#include "feeds/layout.hpp"

/// Finds the tables of a sheet by their titles and headers.
namespace deltamatch {

struct SheetRow {
  /// With its line end.
  std::string_view text;
  /// In the sheet's text, from 0.
  std::uint32_t line;
  /// A title stands above it, with no header.
  bool follows_title = false;
};

struct SheetTable {
  /// `given` must outlive it.
  void fit(const Profile& given);
  [[nodiscard]] std::string_view cell(std::span<const std::string_view> cells, Field field) const;
  [[nodiscard]] bool has_side_or_action(std::span<const std::string_view> cells) const;
  /// Whether the row has a date, a side or an action where the header has one.
  [[nodiscard]] bool may_hold(std::span<const std::string_view> cells) const;

  std::size_t sheet = 0;
  std::string title;
  SheetRow header{};
  /// Up to the last that has a name.
  std::vector<std::string> names;
  /// With those after it.
  std::size_t width = 0;
  const Profile* profile = nullptr;
  std::shared_ptr<const Layout> layout{};
  std::vector<SheetRow> rows{};
  /// False for what may only be a disclaimer with commas in it.
  bool is_sure = false;
};

struct SheetScan {
  std::vector<SheetTable> tables;
  std::uint64_t titles = 0;
  std::uint64_t repeated_headers = 0;
  /// Those that look like a table's, above the first header.
  std::uint64_t rows_without_header = 0;
};

/// A quick test of CSV text: titles and headers have letters and no digits, and rows have digits.
bool may_have_heading(std::string_view text, std::string_view known_header);

char delimiter_of(const Sheet& sheet);

/// `sheet` and `reading` must outlive the result.
SheetScan scan_tables(const Sheet& sheet, char delimiter, const Reading& reading);

/// Reads the row at the start of `text` into `record`, trimmed. One with a broken quote has no cells.
std::span<const std::string_view> cells_of_row(QuotedRecord& record, std::string_view text);

/// Empty if the row is shorter.
inline std::string_view cell_or_empty(std::span<const std::string_view> cells, std::size_t at) {
  return at < cells.size() ? cells[at] : std::string_view();
}

}  // namespace deltamatch
