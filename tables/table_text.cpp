#include "tables/table_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "deltamatch/decimal.hpp"
#include "deltamatch/reading.hpp"

namespace deltamatch {
namespace {

/// Calls `visit(row, column, cell)`; the header is row 0.
template <class Visit>
void for_each_cell(std::string_view text, Visit visit) {
  constexpr std::array kEnds{RowWriter::kCellEnd, '\n'};
  for (std::size_t row = 0, column = 0; !text.empty();) {
    const std::size_t end = text.find_first_of(kEnds.data(), 0, kEnds.size());
    visit(row, column, text.substr(0, end));
    column = text[end] == '\n' ? 0 : column + 1;
    row += static_cast<std::size_t>(column == 0);
    text.remove_prefix(end + 1);
  }
}

struct Column {
  std::size_t width = 0;
  bool used = false;
  bool numbers = true;
};

}  // namespace

TableText::TableText(TableFormat format, const std::vector<std::string>& columns, Output& output)
    : format_(format), output_(output) {
  if (format == TableFormat::kWorkbook)
    throw InputError("only a whole table of one store can be a workbook: ask for CSV");
  if (format == TableFormat::kJson) return;
  TextBuffer header;
  RowWriter writer(format, columns, header);
  for (const std::string& column : columns) writer.text(column);
  writer.end_row();
  add(header.view());
  has_rows_ = false;
}

void TableText::add(std::string_view rows) {
  if (rows.empty()) return;
  if (format_ == TableFormat::kJson && !has_rows_) {
    output_.write("[");
    rows.remove_prefix(1);
  }
  has_rows_ = true;
  if (format_ == TableFormat::kAligned) {
    held_ += rows;
  } else {
    output_.write(rows);
  }
}

void TableText::finish() {
  if (format_ == TableFormat::kJson) output_.write(has_rows_ ? "\n]\n" : "[]\n");
  if (format_ == TableFormat::kAligned) write_aligned();
}

/// For a person, so a column with nothing in it is left out.
void TableText::write_aligned() {
  std::vector<Column> columns;
  for_each_cell(held_, [&](std::size_t row, std::size_t index, std::string_view cell) {
    Column& column = row == 0 ? columns.emplace_back() : columns[index];
    const auto characters = std::ranges::count_if(cell, [](char c) { return (c & 0xC0) != 0x80; });
    column.width = std::max(column.width, static_cast<std::size_t>(characters));
    column.used = column.used || !has_rows_ || (row > 0 && !cell.empty());
    column.numbers = column.numbers && (row == 0 || cell.empty() || Decimal::parse(cell));
  });
  std::string text;
  for_each_cell(held_, [&](std::size_t /*row*/, std::size_t index, std::string_view cell) {
    const Column& column = columns[index];
    if (column.used) {
      text += column.numbers ? fmt::format("{:>{}}  ", cell, column.width)
                             : fmt::format("{:<{}}  ", cell, column.width);
    }
    if (index + 1 < columns.size()) return;
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  });
  output_.write(text);
}

}  // namespace deltamatch
