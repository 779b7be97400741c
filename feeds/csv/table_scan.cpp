#include "feeds/csv/table_scan.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "feeds/csv/footers.hpp"
#include "feeds/csv/header.hpp"
#include "feeds/csv/joins.hpp"
#include "values/formula_guard.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

using RowCells = std::span<const std::string_view>;

/// Fitting a header costs as much as reading hundreds of rows.
constexpr std::size_t kMostHeadersTried = 10'000;

/// A number, an amount, a date or a time, as against a name such as `Address 2`.
bool is_figure(std::string_view cell) {
  const auto digits = std::ranges::count_if(cell, is_digit);
  return digits > 0 && 2 * digits >= std::ranges::count_if(cell, absl::ascii_isalpha);
}

std::size_t count_filled(RowCells cells) {
  return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, std::string_view()));
}

template <class Wanted>
bool any_line_without_digits(std::string_view text, Wanted wanted) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (std::ranges::none_of(line, is_digit) && wanted(line)) return true;
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return false;
}

class TableScanner {
 public:
  TableScanner(const Sheet& sheet, char delimiter, const Reading& reading)
      : rest_(sheet.text), is_csv_(sheet.width == 0), delimiter_(delimiter), reading_(reading) {}

  SheetScan scan() {
    for (std::uint32_t line = 0; !rest_.empty();) {
      // Files joined with `cat` repeat their byte-order mark.
      if (rest_.starts_with("\uFEFF")) rest_.remove_prefix(3);
      if (rest_.empty()) break;
      // With the table's width, two stray quotes cannot take in the lines between them.
      QuotedRecord record(delimiter_, is_csv_ && !follows_break_ && table() != nullptr ? table()->width : 0);
      const RowCells cells = cells_of_row(record, rest_);
      const SheetRow row{rest_.substr(0, record.size()), line};
      rest_.remove_prefix(record.size());
      line += static_cast<std::uint32_t>(std::ranges::count(row.text, '\n'));
      add(row, cells);
    }
    settle_titles();
    return std::move(found_);
  }

 private:
  SheetTable* table() { return found_.tables.empty() ? nullptr : &found_.tables.back(); }

  void add(SheetRow row, RowCells cells) {
    const std::size_t filled = count_filled(cells);
    if (!cells.empty() && (filled == 0 || (filled == 1 && !looks_like_row(row.text)))) {
      follows_break_ = true;
      if (filled == 0) return;
      title_ = *std::ranges::find_if_not(cells, &std::string_view::empty);
      const bool may_be_cut_row =
          table() != nullptr && (std::ranges::any_of(title_, is_digit) || table()->has_side_or_action(cells));
      may_be_cut_row ? doubtful_titles_.push_back(row) : void(++found_.titles);
      return;
    }
    if (!start_table(row, cells)) {
      settle_titles();
      is_under_title_ = is_under_title_ || (!title_.empty() && !is_figure(title_));
      if (table() == nullptr) {
        ++(looks_like_row(row.text) ? found_.rows_without_header : found_.titles);
      } else {
        is_under_title_ = is_under_title_ && !table()->may_hold(cells);
        row.follows_title = is_under_title_;
        table()->rows.push_back(row);
        table()->is_sure = table()->is_sure || std::ranges::any_of(cells, is_figure);
      }
    }
    title_.clear();
    follows_break_ = false;
  }

  /// With no header under them, they are for the reader of rows to judge.
  void settle_titles() {
    for (const SheetRow& row : doubtful_titles_) table()->rows.push_back(row);
    doubtful_titles_.clear();
  }

  bool start_table(const SheetRow& row, RowCells cells) {
    const std::size_t width = cells.size();
    while (!cells.empty() && cells.back().empty()) cells = cells.first(cells.size() - 1);
    if (cells.empty() || width > kMostColumns) return false;
    const bool is_repeated = table() != nullptr && std::ranges::equal(cells, table()->names);
    if (is_repeated && title_.empty()) return ++found_.repeated_headers, true;
    const bool has_figures = std::ranges::any_of(cells, is_figure);
    const bool seeks_first = !has_trades_ && headers_tried_ <= kMostTitles;
    if (!is_repeated && has_figures && !seeks_first) return false;
    if (!is_repeated && !follows_break_ && headers_tried_ >= kMostHeadersTried) return false;
    // An edit may have no figures.
    if (!is_repeated && has_trades_ && table()->has_side_or_action(cells) && count_filled(cells) < 5)
      return false;
    headers_tried_ += static_cast<std::size_t>(!is_repeated);
    if (!is_repeated && follows_break_ && ++headings_ > kMostHeadersTried)
      throw InputError(
          "over 10,000 lines look like the header of a table: give each table as a file of its own");
    SheetTable next{.title = title_, .header = row, .names = {cells.begin(), cells.end()}, .width = width};
    next.fit(profile_for_header(cells, reading_));
    const bool is_trades = next.layout->missing().empty();
    if (!is_repeated && !(seeks_first && is_trades) && (has_figures || !is_header(next, cells))) return false;
    has_trades_ = has_trades_ || is_trades;
    next.is_sure = next.layout->fields_found() > 1;
    found_.titles += std::exchange(doubtful_titles_, {}).size();
    found_.tables.push_back(std::move(next));
    is_under_title_ = false;
    return true;
  }

  /// Of a row with no figures. To take a note for a header would cost the rows under it.
  bool is_header(const SheetTable& next, RowCells cells) {
    const std::size_t known = next.layout->fields_found();
    if (!follows_break_) {
      return known > 2 && (table() == nullptr || !std::ranges::is_permutation(next.names, table()->names));
    }
    if (known > 1) return true;
    if (std::ranges::any_of(cells, [](std::string_view cell) { return cell.ends_with(':'); })) return false;
    QuotedRecord record(delimiter_, 0);
    const RowCells below = cells_of_row(record, rest_);
    if (table() != nullptr && table()->layout->missing().empty() && table()->may_hold(below) &&
        is_figure(table()->cell(below, Field::kQuantity)) && is_figure(table()->cell(below, Field::kPrice)))
      return false;
    if (table() != nullptr && table()->has_side_or_action(below) && title_.empty()) return false;
    return std::ranges::any_of(below, is_figure) || (!title_.empty() && count_filled(cells) > 2);
  }

  std::string_view rest_;
  bool is_csv_;
  char delimiter_;
  const Reading& reading_;
  SheetScan found_;
  std::string title_;
  std::vector<SheetRow> doubtful_titles_;
  /// A blank line, a title or the top of the sheet.
  bool follows_break_ = true;
  bool is_under_title_ = false;
  bool has_trades_ = false;
  std::size_t headers_tried_ = 0;
  /// Those of them that follow a break.
  std::size_t headings_ = 0;
};

}  // namespace

void SheetTable::fit(const Profile& given) {
  profile = &given;
  std::vector<std::string> all = names;
  all.resize(width);
  all = with_joined_columns(std::move(all), *profile);
  layout = Layout::of(std::vector<std::string_view>(all.begin(), all.end()), *profile);
}

std::string_view SheetTable::cell(RowCells cells, Field field) const {
  return layout->has(field) ? cell_or_empty(cells, layout->cell(field)) : std::string_view();
}

bool SheetTable::has_side_or_action(RowCells cells) const {
  return std::ranges::any_of(std::array{Field::kAction, Field::kSide}, [&](Field field) {
    const std::string word = fold_word(cell(cells, field));
    return profile->actions.contains(word) || profile->sides.contains(word);
  });
}

bool SheetTable::may_hold(RowCells cells) const {
  const bool is_dated = layout->has(Field::kTime) || layout->has(Field::kTradeDate);
  return cells.empty() || !is_dated || has_side_or_action(cells) || is_date(cell(cells, Field::kTime)) ||
         is_date(cell(cells, Field::kTradeDate));
}

RowCells cells_of_row(QuotedRecord& record, std::string_view text) {
  if (record.read(text, false) != QuotedRecord::Outcome::kRead) return {};
  for (std::string_view& cell : record.cells) cell = unguarded(trim(cell));
  return record.cells;
}

bool may_have_heading(std::string_view text, std::string_view known_header) {
  return any_line_without_digits(text, [&](std::string_view line) {
    return std::ranges::any_of(line,
                               [](char c) { return absl::ascii_isalpha(c) || !absl::ascii_isascii(c); }) &&
           !known_header.ends_with(trim(line));
  });
}

char delimiter_of(const Sheet& sheet) {
  std::pair<std::ptrdiff_t, char> best(0, ',');
  if (sheet.width > 0) return best.second;
  // The commas of a disclaimer have a space after them.
  const auto see = [&](std::string_view line) {
    for (const char delimiter : {',', ';', '\t', '|'}) {
      std::ptrdiff_t count = 0;
      for (std::size_t at = 0; at + 1 < line.size(); ++at)
        count += line[at] != delimiter ? 0 : line[at + 1] == ' ' ? 1 : 8;
      best = std::max(best, {count, count > 0 ? delimiter : ','});
    }
    return false;
  };
  const std::string_view start = std::string_view(sheet.text).substr(0, kMaxRowBytes);
  any_line_without_digits(start, see);
  if (best.first == 0) see(start);
  return best.second;
}

SheetScan scan_tables(const Sheet& sheet, char delimiter, const Reading& reading) {
  return TableScanner(sheet, delimiter, reading).scan();
}

}  // namespace deltamatch
