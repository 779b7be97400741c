#include <absl/strings/str_replace.h>
#include <absl/time/civil_time.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <xlsxwriter.h>

#include <charconv>

#include "deltamatch/reading.hpp"
#include "deltamatch/table.hpp"
#include "system/descriptor.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kMostSheetName = 24;
/// A spreadsheet keeps 15 digits of a number.
constexpr std::size_t kMostExactDigits = 15;

enum class CellKind : std::uint8_t { kText, kFigure, kDate };

CellKind kind_of_column(std::string_view name) {
  const auto ends_in = [&](std::initializer_list<std::string_view> words) {
    const std::string_view last = name.substr(name.rfind('_') + 1);
    return std::ranges::count(words, last) > 0;
  };
  if (ends_in({"quantity", "price", "fee",        "fees",       "multiplier", "pnl",   "cost",
               "proceeds", "gain",  "realized",   "unrealized", "change",     "total", "transferred",
               "cash",     "rate",  "difference", "lots",       "age",        "days",  "seq",
               "version",  "line",  "rows",       "breaks"}))
    return CellKind::kFigure;
  return ends_in({"date", "day"}) ? CellKind::kDate : CellKind::kText;
}

void require_written(lxw_error error) {
  if (error != LXW_NO_ERROR)
    throw std::runtime_error(std::string("cannot write the workbook: ") + lxw_strerror(error));
}

class WorkbookWriter {
 public:
  WorkbookWriter(const std::string& path, std::string_view sheet, const std::vector<std::string>& columns)
      : name_(sheet.substr(0, kMostSheetName)), columns_(columns) {
    lxw_workbook_options options{};
    options.constant_memory = LXW_TRUE;
    book_.reset(workbook_new_opt(path.c_str(), &options));
    if (!book_) throw std::bad_alloc();
    heading_ = workbook_add_format(book_.get());
    format_set_bold(heading_);
    date_ = workbook_add_format(book_.get());
    format_set_num_format(date_, "yyyy-mm-dd");
    std::ranges::transform(columns, std::back_inserter(kinds_), kind_of_column);
    start_sheet();
  }

  void add(std::span<const std::string_view> cells) {
    if (row_ + 1 == LXW_ROW_MAX) start_sheet();
    ++row_;
    for (std::size_t at = 0; at < cells.size(); ++at) {
      const auto column = static_cast<lxw_col_t>(at);
      if (!cells[at].empty() && !write_value(column, cells[at])) write_text(column, cells[at], nullptr);
    }
  }

  void finish() { require_written(workbook_close(book_.release())); }

 private:
  void start_sheet() {
    const std::string name = ++sheets_ == 1 ? name_ : fmt::format("{} {}", name_, sheets_);
    require_written(workbook_validate_sheet_name(book_.get(), name.c_str()));
    sheet_ = workbook_add_worksheet(book_.get(), name.c_str());
    if (sheet_ == nullptr) require_written(LXW_ERROR_CREATING_TMPFILE);
    worksheet_freeze_panes(sheet_, 1, 0);
    row_ = 0;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      const auto column = static_cast<lxw_col_t>(at);
      const double width = columns_[at].ends_with("time")
                               ? 26
                               : std::max<double>(12, static_cast<double>(columns_[at].size()) + 2);
      worksheet_set_column(sheet_, column, column, std::min(width, 60.0), nullptr);
      write_text(column, columns_[at], heading_);
    }
  }

  /// Only text that is written just as we write a figure or a date, so that an attribute's `007` stays as it
  /// is. So does a long whole number, which may be a name.
  bool write_value(lxw_col_t column, std::string_view cell) {
    const CellKind kind = kinds_[column];
    if (kind == CellKind::kDate) return write_day(column, cell);
    if (kind == CellKind::kText ||
        (cell.size() > kMostExactDigits && cell.find('.') == std::string_view::npos))
      return false;
    const std::optional<Decimal> figure = Decimal::parse(cell);
    if (!figure || figure->to_string() != cell) return false;
    double number = 0;
    std::from_chars(cell.begin(), cell.end(), number);
    require_written(worksheet_write_number(sheet_, row_, column, number, nullptr));
    return true;
  }

  bool write_day(lxw_col_t column, std::string_view cell) {
    absl::CivilDay day;
    // Spreadsheets count a 29 February 1900 that never was, and nothing before that year.
    if (!absl::ParseCivilTime({cell.data(), cell.size()}, &day) || day.year() <= 1900 || day.year() > 9999 ||
        absl::FormatCivilTime(day) != cell)
      return false;
    require_written(worksheet_write_number(sheet_, row_, column,
                                           static_cast<double>(day - absl::CivilDay(1899, 12, 30)), date_));
    return true;
  }

  void write_text(lxw_col_t column, std::string_view cell, lxw_format* format) {
    // A reader turns `_x0041_` into a letter, and the library's own text is a C string.
    const std::string text = absl::StrReplaceAll({cell.data(), cell.size()}, {{"_x", "_x005F_x"},
                                                                              {{"\0", 1}, "_x0000_"},
                                                                              {"\r", "_x000D_"},
                                                                              {"\uFFFE", "_xFFFE_"},
                                                                              {"\uFFFF", "_xFFFF_"},
                                                                              {"<r>", "_x003C_r>"}});
    const lxw_error error = worksheet_write_string(sheet_, row_, column, text.c_str(), format);
    if (error == LXW_ERROR_MAX_STRING_LENGTH_EXCEEDED)
      throw InputError(
          fmt::format("row {} has more in {} than the 32,767 characters of a spreadsheet's cell: write CSV",
                      row_, in_quotes(columns_[column])));
    require_written(error);
  }

  std::string name_;
  const std::vector<std::string>& columns_;
  std::vector<CellKind> kinds_;
  std::unique_ptr<lxw_workbook, lxw_error (*)(lxw_workbook*)> book_{nullptr, workbook_close};
  lxw_format *heading_ = nullptr, *date_ = nullptr;
  lxw_worksheet* sheet_ = nullptr;
  lxw_row_t row_ = 0;
  int sheets_ = 0;
};

}  // namespace

void write_workbook(const Table& table, std::string_view sheet, Output& output) {
  // The library writes only to a file that has a name.
  const Descriptor file(memfd_create("workbook", MFD_CLOEXEC));
  if (file.number() < 0) throw std::system_error(errno, std::generic_category(), "cannot write the workbook");
  WorkbookWriter writer(fmt::format("/proc/self/fd/{}", file.number()), sheet, table.columns());
  table.for_each_row([&](std::span<const std::string_view> cells) { writer.add(cells); });
  writer.finish();
  std::string piece(std::size_t{1} << 18, '\0');
  for (ssize_t count = 0; (count = ::read(file.number(), piece.data(), piece.size())) != 0;) {
    if (count < 0) throw std::system_error(errno, std::generic_category(), "cannot write the workbook");
    output.write({piece.data(), static_cast<std::size_t>(count)});
  }
}

}  // namespace deltamatch
