#include "tables/row_writer.hpp"

#include <array>
#include <charconv>

#include "values/formula_guard.hpp"
#include "values/json_string.hpp"
#include "values/packing.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// Bytes that some format cannot write as they are. A spreadsheet may split at a semicolon too.
constexpr auto kSpecial = [] {
  std::array<bool, 256> special{};
  for (std::size_t byte = 0; byte < ' '; ++byte) special[byte] = true;
  for (const unsigned char byte : {'"', ',', ';', '\\', '\x7F'}) special[byte] = true;
  return special;
}();

std::string csv_cell(std::string_view text) {
  const bool quote = text.find_first_of("\",;\t\r\n") != std::string_view::npos;
  std::string cell = quote ? "\"" : "";
  if (needs_guard(text)) cell += '\'';
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return quote ? cell + '"' : cell;
}

}  // namespace

RowWriter::RowWriter(TableFormat format, const std::vector<std::string>& columns, TextBuffer& out,
                     std::string_view lead)
    : format_(format),
      json_(format == TableFormat::kJson),
      cell_end_(format == TableFormat::kAligned ? kCellEnd
                : format == kRawCells           ? '\xFF'
                                                : ','),
      out_(out) {
  if (!json_) return;
  for (const std::string& column : columns)
    keys_.push_back((keys_.empty() ? std::string(lead) + '{' : "") + json_string(column) + ':');
}

void RowWriter::word(std::string_view value) {
  if (json_ && value.empty()) return end(std::copy_n("null", 4, begin(4)));
  char* at = begin_quoted(value.size());
  put_raw(at, value);
  end_quoted(at);
}

[[gnu::flatten]] void RowWriter::text(std::string_view value) {
  bool special = needs_guard(value);
  for (const char c : value) special |= kSpecial[static_cast<unsigned char>(c)];
  special ? escaped(value) : word(value);
}

[[gnu::noinline]] void RowWriter::escaped(std::string_view value) {
  if (format_ == kRawCells) return word(value);
  const std::string cell = json_                          ? json_string(value)
                           : format_ == TableFormat::kCsv ? csv_cell(value)
                                                          : printable(value);
  end(std::copy(cell.begin(), cell.end(), begin(cell.size())));
}

void RowWriter::count(std::uint64_t value) {
  char* at = begin(kMaxDigitsText);
  end(std::to_chars(at, at + kMaxDigitsText, value).ptr);
}

void RowWriter::end_row() {
  if (format_ != kRawCells) out_.room(0)[-1] = json_ ? '}' : '\n';
  column_ = 0;
}

}  // namespace deltamatch
