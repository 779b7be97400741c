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

/// Of eight bytes or more, a word at a time.
bool may_be_special(std::string_view text) {
  constexpr std::uint64_t kEach = 0x0101'0101'0101'0101;
  const auto suspects = [](const char* at) {
    const auto bytes = take_bytes<std::uint64_t>(at);
    const auto below = [](std::uint64_t word, unsigned char limit) { return (word - kEach * limit) & ~word; };
    return below(bytes, '-') | below(bytes ^ kEach * ';', 1) | below(bytes ^ kEach * '\\', 1) |
           (bytes + kEach);
  };
  std::uint64_t found = suspects(text.end() - sizeof found);
  for (; text.size() > sizeof found; text.remove_prefix(sizeof found)) found |= suspects(text.data());
  return (found & kEach * 0x80) != 0;
}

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
                : format == kRawCells           ? kRawCellEnd
                                                : ','),
      out_(out) {
  if (!json_) return;
  for (const std::string& column : columns)
    keys_.push_back((keys_.empty() ? std::string(lead) + '{' : "") + json_string(column) + ':');
}

[[gnu::noinline]] void RowWriter::write_key() {
  out_.append(keys_[column_]);
}

bool RowWriter::is_plain(std::string_view value) {
  bool special = starts_like_formula(value);
  if (value.size() < sizeof(std::uint64_t)) {
    for (const char c : value) special |= kSpecial[static_cast<unsigned char>(c)];
  } else {
    special |= may_be_special(value) &&
               std::ranges::any_of(value, [](unsigned char byte) { return kSpecial[byte]; });
  }
  return !special;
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
  if (format_ != kRawCells && column_ > 0) out_.room(0)[-1] = json_ ? '}' : '\n';
  column_ = 0;
}

}  // namespace deltamatch
