#include "deltamatch/held_table.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <deque>

#include "deltamatch/reading.hpp"
#include "tables/table_parts.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

std::string_view cell_at(std::string_view row, std::size_t column) {
  for (; column > 0; --column) row.remove_prefix(row.find(kRawCellEnd) + 1);
  return row.substr(0, row.find(kRawCellEnd));
}

/// Sorts by the key that `key_of` gives each row, and keeps ties in the table's order.
template <class KeyOf>
void sort_rows(std::span<std::uint32_t> rows, bool descending, KeyOf key_of) {
  std::vector<std::pair<decltype(key_of(0)), std::uint32_t>> keyed;
  keyed.reserve(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) keyed.emplace_back(key_of(at), rows[at]);
  std::ranges::stable_sort(keyed, [&](const auto& left, const auto& right) {
    return descending ? right.first < left.first : left.first < right.first;
  });
  for (std::size_t at = 0; at < rows.size(); ++at) rows[at] = keyed[at].second;
}

}  // namespace

struct HeldTable::Text final : Output {
  Text(std::vector<std::string> names, std::size_t most) : columns(std::move(names)), most_bytes(most) {}

  /// It is given whole rows, of which the first is the header.
  void write(std::string_view piece) override {
    if (!std::exchange(has_header, true)) return;
    bytes += piece.size();
    if (bytes > most_bytes)
      throw InputError(
          fmt::format("the table has over {} MiB of text: narrow it by account or symbol", most_bytes >> 20));
    const std::string& kept = pieces.emplace_back(piece);
    const char* row = kept.data();
    const char* cell = row;
    std::size_t column = 0;
    for (const char& byte : kept) {
      if (byte != kRawCellEnd) continue;
      filled[column] |= static_cast<std::uint8_t>(&byte != cell);
      cell = &byte + 1;
      if (++column < columns.size()) continue;
      rows.emplace_back(std::exchange(row, cell), cell);
      column = 0;
    }
  }

  [[nodiscard]] std::size_t column_named(const std::string& name) const {
    const auto found = std::ranges::find(columns, name);
    if (found == columns.end()) throw InputError("the table has no column " + in_quotes(name));
    return static_cast<std::size_t>(found - columns.begin());
  }

  std::vector<std::string> columns;
  std::size_t most_bytes;
  std::size_t bytes = 0;
  bool has_header = false;
  std::vector<std::uint8_t> filled = std::vector<std::uint8_t>(columns.size());
  std::deque<std::string> pieces;
  std::vector<std::string_view> rows;
};

HeldTable::HeldTable(const Table& table, std::size_t most_bytes, unsigned threads) {
  auto text = std::make_shared<Text>(table.columns(), most_bytes);
  table.write(kRawCells, *text, threads);
  text_ = std::move(text);
}

std::size_t HeldTable::size() const {
  return text_->rows.size();
}

std::size_t HeldTable::bytes() const {
  return text_->bytes;
}

std::vector<std::string> HeldTable::filled_columns() const {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < text_->columns.size(); ++at) {
    if (text_->filled[at] != 0) names.push_back(text_->columns[at]);
  }
  return names;
}

std::vector<std::uint32_t> HeldTable::choose(const RowChoice& choice) const {
  const std::vector<std::string> words =
      absl::StrSplit(absl::AsciiStrToLower(choice.words), ' ', absl::SkipEmpty());
  std::vector<std::pair<std::size_t, std::string_view>> cells;
  cells.reserve(choice.cells.size());
  for (const auto& [name, value] : choice.cells) cells.emplace_back(text_->column_named(name), value);
  std::vector<std::uint32_t> rows;
  std::string lowered;
  for (std::uint32_t at = 0; at < size(); ++at) {
    const std::string_view row = text_->rows[at];
    if (!std::ranges::all_of(cells,
                             [&](const auto& cell) { return cell_at(row, cell.first) == cell.second; }))
      continue;
    if (!words.empty()) {
      lowered = row;
      for (char& byte : lowered)
        byte = static_cast<char>(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
    }
    if (std::ranges::all_of(words,
                            [&](const std::string& word) { return lowered.find(word) != std::string::npos; }))
      rows.push_back(at);
  }
  if (choice.sort.empty()) return rows;

  const std::size_t column = text_->column_named(choice.sort);
  std::vector<std::string_view> texts;
  std::vector<std::uint32_t> empty;
  std::erase_if(rows, [&](std::uint32_t row) {
    const std::string_view cell = cell_at(text_->rows[row], column);
    cell.empty() ? empty.push_back(row) : texts.push_back(cell);
    return cell.empty();
  });
  std::vector<Decimal> figures;
  for (std::optional<Decimal> figure;
       figures.size() < texts.size() && (figure = Decimal::parse(texts[figures.size()]));)
    figures.push_back(*figure);
  if (figures.size() == texts.size()) {
    sort_rows(rows, choice.descending, [&](std::size_t at) { return figures[at].units(); });
  } else {
    // A time has 0, 3, 6 or 9 places, and sorts as text only without its Z.
    const std::size_t cut = choice.sort.ends_with("time") ? 1 : 0;
    sort_rows(rows, choice.descending,
              [&](std::size_t at) { return texts[at].substr(0, texts[at].size() - cut); });
  }
  rows.insert(rows.end(), empty.begin(), empty.end());
  return rows;
}

Table HeldTable::table_of(std::span<const std::uint32_t> rows) const {
  return row_for_each(rows, text_->columns, [text = text_](std::uint32_t number, RowWriter& out) {
    for (std::string_view row = text->rows[number]; !row.empty();) {
      const std::string_view cell = cell_at(row, 0);
      out.text(cell);
      row.remove_prefix(cell.size() + 1);
    }
    out.end_row();
  });
}

}  // namespace deltamatch
