#include "feeds/workbook/workbook.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>

#include "deltamatch/reading.hpp"
#include "feeds/csv/header.hpp"
#include "feeds/workbook/cell_text.hpp"
#include "feeds/workbook/package.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

using namespace std::string_view_literals;

constexpr std::uint32_t kLastSheetRow = 1 << 20;

struct Relationship {
  std::string type, part;
};
using Relationships = std::map<std::string, Relationship>;

/// By id. Those of the package itself are under the empty name.
Relationships relationships_of(Package& package, const std::filesystem::path& part) {
  const std::filesystem::path folder = "/" / part.parent_path();
  const std::string list = folder / "_rels" / (part.filename().string() + ".rels");
  Relationships found;
  if (!package.has(list)) return found;
  const pugi::xml_document document = package.document_of(list);
  for (const pugi::xml_node node : document.document_element().children()) {
    const std::string type = node.attribute("Type").value();
    found[node.attribute("Id").value()] = {type.substr(type.rfind('/') + 1),
                                           (folder / node.attribute("Target").value()).lexically_normal()};
  }
  return found;
}

std::string part_of_type(const Relationships& all, std::string_view type, const std::string& usual) {
  const auto found = std::ranges::find_if(all, [&](const auto& one) { return one.second.type == type; });
  return found == all.end() ? usual : found->second.part;
}

/// Both from 1. A row that is not given is 0.
struct CellPlace {
  static CellPlace of(std::string_view name) {
    CellPlace place;
    std::size_t at = 0;
    for (; at < std::min<std::size_t>(name.size(), 4) && absl::ascii_isalpha(name[at]); ++at)
      place.column = place.column * 26 + (name[at] & 31);
    std::from_chars(name.begin() + at, name.end(), place.row);
    return place;
  }
  auto operator<=>(const CellPlace&) const = default;

  std::uint32_t row = 0, column = 0;
};

/// What the cells of all sheets refer to.
struct SharedParts {
  void read_strings(const std::string& xml) {
    for_each_item(xml, "sst", "si", [&](pugi::xml_node item) {
      strings += string_text(item);
      string_ends.push_back(static_cast<std::uint32_t>(strings.size()));
    });
  }

  void read_styles(const std::string& xml) {
    std::map<unsigned, NumberStyle> custom;
    for_each_item(xml, "numFmts", "numFmt", [&](pugi::xml_node format) {
      const unsigned id = format.attribute("numFmtId").as_uint();
      custom[id] = NumberStyle::of(id, format.attribute("formatCode").value());
    });
    for_each_item(xml, "cellXfs", "xf", [&](pugi::xml_node style) {
      const unsigned id = style.attribute("numFmtId").as_uint();
      styles.push_back(custom.contains(id) ? custom[id] : NumberStyle::of(id, ""));
    });
  }

  [[nodiscard]] std::string string_at(std::string_view number) const {
    std::size_t at = string_ends.size();
    std::from_chars(number.begin(), number.end(), at);
    if (at >= string_ends.size() - 1) fail_as_damaged("a cell names a shared string that is not there");
    return strings.substr(string_ends[at], string_ends[at + 1] - string_ends[at]);
  }

  std::string strings;
  std::vector<std::uint32_t> string_ends{0};
  std::vector<NumberStyle> styles;
  bool counts_from_1904 = false;
  /// A library that cannot calculate stores 0 for each formula, and asks for this.
  bool is_calculated_on_load = false;
  char decimal_mark = '.';
};

/// Writes one sheet as CSV.
class SheetWriter {
 public:
  /// `written` counts the text of all sheets, which may reach `most`.
  SheetWriter(const SharedParts& shared, Sheet& sheet, std::size_t& written, std::size_t most)
      : shared_(shared), sheet_(sheet), written_(written), most_(most) {}

  void write(std::string_view xml) {
    for_each_item(xml, "mergeCells", "mergeCell", [&](pugi::xml_node merge) {
      const std::string_view range = merge.attribute("ref").value();
      const CellPlace first = CellPlace::of(range);
      const CellPlace last = CellPlace::of(range.substr(range.find(':') + 1));
      if (last.row > first.row) merged_down_to_[first] = last.row;
    });
    if (!for_each_item(xml, "sheetData", "row", [&](pugi::xml_node row) { add_row(row); }))
      fail_as_damaged("a sheet has no list of rows");
    pad_rows();
  }

 private:
  struct Written {
    std::size_t end;
    std::uint32_t row, cells;
  };
  struct Merged {
    std::uint32_t last_row;
    std::string text;
  };

  void charge(std::size_t bytes) {
    written_ += bytes;
    if (written_ > most_) fail_as_too_large(most_);
  }

  /// Only the first cell of its kind is named.
  void note(bool& is_noted, const char* what) {
    if (!std::exchange(is_noted, true))
      sheet_.notes.push_back(
          fmt::format("row {} of the sheet {} has {}", row_, in_quotes(sheet_.name), what));
  }

  std::string text_in(pugi::xml_node cell, bool& is_number) {
    const std::string_view type = cell.attribute("t").value();
    if (const pugi::xml_node own = child_named(cell, "is")) return string_text(own);
    const std::string_view stored = child_named(cell, "v").child_value();
    if (type == "str" || type == "inlineStr") return unescaped_text(stored);
    const std::string_view value = trim(stored);
    if (const pugi::xml_node formula = child_named(cell, "f");
        !formula.empty() && (value.empty() || (value == "0" && shared_.is_calculated_on_load))) {
      note(has_bare_formula_, "a formula that was never calculated: open the workbook and save it");
      return fmt::format("={}", formula.child_value());
    }
    if (value.empty()) return {};
    if (type == "s") return shared_.string_at(value);
    if (type == "b") return value == "0" || value == "false" ? "FALSE" : "TRUE";
    if (!type.empty() && type != "n") return std::string(value);
    const std::size_t index = cell.attribute("s").as_uint();
    const NumberStyle style = index < shared_.styles.size() ? shared_.styles[index] : NumberStyle();
    if (style.has_date || style.has_clock) {
      if (std::string date = date_cell_text(value, style, shared_.counts_from_1904); !date.empty())
        return date;
    }
    is_number = true;
    return number_cell_text(value, style.least_digits, shared_.decimal_mark);
  }

  void add_row(pugi::xml_node row) {
    const std::uint32_t before = std::exchange(row_, row.attribute("r").as_uint(row_ + 1));
    cells_.clear();
    std::uint32_t column = 0;
    for (const pugi::xml_node cell : row.children()) {
      if (local_name(cell.name()) != "c") continue;
      const CellPlace given = CellPlace::of(cell.attribute("r").value());
      column = given.column > 0 ? given.column : column + 1;
      if (given.row > 0 && !row.attribute("r")) row_ = given.row;
      bool is_number = false;
      std::string text = text_in(cell, is_number);
      if (text.empty()) continue;
      if (column > kMostColumns) {
        throw InputError(fmt::format("row {} of the sheet {} has a cell past column {}: clear it", row_,
                                     in_quotes(sheet_.name), kMostColumns));
      }
      charge(text.size());
      if (const auto merge = merged_down_to_.find({row_, column}); merge != merged_down_to_.end()) {
        // A fee that spans the fills of an order is paid once.
        if (is_number) {
          note(has_merged_number_, "a number merged over several rows, which counts for the first alone");
        } else {
          merged_[column] = {merge->second, text};
        }
      }
      cells_.resize(std::max<std::size_t>(cells_.size(), column));
      cells_[column - 1] = std::move(text);
    }
    if (cells_.empty()) return;
    if (row_ < before || row_ == 0) fail_as_damaged("its rows are out of order");
    if (row_ > kLastSheetRow) fail_as_damaged("it has a row past the last that a sheet can have");
    fill_merged();
    write_cells();
  }

  void fill_merged() {
    std::erase_if(merged_, [&](const auto& merge) { return merge.second.last_row < row_; });
    for (const auto& [column, merge] : merged_) {
      cells_.resize(std::max<std::size_t>(cells_.size(), column));
      if (!cells_[column - 1].empty()) continue;
      charge(merge.text.size());
      cells_[column - 1] = merge.text;
    }
  }

  void write_cells() {
    charge(cells_.size());
    for (const std::string& cell : cells_) {
      const bool needs_quotes =
          std::ranges::any_of(cell, [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; });
      ragged_ += needs_quotes ? '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"' : cell;
      ragged_ += ',';
    }
    ragged_.pop_back();
    rows_.push_back({ragged_.size(), row_, static_cast<std::uint32_t>(cells_.size())});
    sheet_.width = std::max(sheet_.width, cells_.size());
  }

  void pad_rows() {
    for (const Written& row : rows_) charge(sheet_.width - row.cells);
    std::size_t begin = 0;
    std::uint32_t next = 1;
    for (const auto& [end, row, cells] : rows_) {
      if (row > next) {
        sheet_.text += '\n';
        sheet_.rows.push_back(next);
      }
      const std::string_view text = std::string_view(ragged_).substr(begin, end - begin);
      sheet_.text.append(text).append(sheet_.width - cells, ',') += '\n';
      const auto lines = static_cast<std::size_t>(std::ranges::count(text, '\n')) + 1;
      charge((lines - 1) * kBytesToPlaceALine);
      sheet_.rows.insert(sheet_.rows.end(), lines, row);
      begin = end;
      next = row + 1;
    }
  }

  static constexpr std::size_t kBytesToPlaceALine = 16;

  const SharedParts& shared_;
  Sheet& sheet_;
  std::size_t& written_;
  std::size_t most_;
  std::map<CellPlace, std::uint32_t> merged_down_to_;
  /// By column.
  std::map<std::uint32_t, Merged> merged_;
  std::uint32_t row_ = 0;
  std::vector<std::string> cells_;
  /// The rows as they came, before the widest was known.
  std::string ragged_;
  std::vector<Written> rows_;
  bool has_bare_formula_ = false, has_merged_number_ = false;
};

std::string main_part_of(Package& package) {
  std::string part = part_of_type(relationships_of(package, ""), "officeDocument", "/xl/workbook.xml");
  if (part.ends_with(".bin")) throw InputError("this is an .xlsb workbook: save it as .xlsx or CSV");
  if (package.has(part)) return part;
  throw InputError(package.has("content.xml") ? "this is an .ods workbook: save it as .xlsx or CSV"
                                              : "this is a zip archive, and no workbook: unpack it");
}

}  // namespace

std::vector<Sheet> read_workbook(std::string_view bytes, std::size_t most, bool with_decimal_comma) {
  if (!bytes.starts_with("PK")) {
    throw InputError(
        bytes.find("E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k"sv) != std::string_view::npos
            ? "the workbook is encrypted: save it without a password"
            : "this is an .xls workbook, or an encrypted one: save it as .xlsx or CSV, with no password");
  }
  if (bytes.size() > most) fail_as_too_large(most);
  Package package(bytes, most);
  const std::string main_part = main_part_of(package);
  const pugi::xml_document document = package.document_of(main_part);
  const pugi::xml_node book = document.document_element();
  if (local_name(book.name()) != "workbook") throw InputError("this is an Office document, but no workbook");
  Relationships parts = relationships_of(package, main_part);

  SharedParts shared;
  shared.counts_from_1904 = child_named(book, "workbookPr").attribute("date1904").as_bool();
  shared.is_calculated_on_load = child_named(book, "calcPr").attribute("fullCalcOnLoad").as_bool();
  shared.decimal_mark = with_decimal_comma ? ',' : '.';
  if (const std::string part = part_of_type(parts, "sharedStrings", "/xl/sharedStrings.xml");
      package.has(part))
    shared.read_strings(package.text_of(part));
  if (const std::string part = part_of_type(parts, "styles", "/xl/styles.xml"); package.has(part))
    shared.read_styles(package.text_of(part));

  std::vector<Sheet> sheets;
  std::size_t written = 0;
  for (const pugi::xml_node entry : child_named(book, "sheets").children()) {
    if (local_name(entry.name()) != "sheet") continue;
    const auto id = entry.find_attribute([](auto attribute) { return local_name(attribute.name()) == "id"; });
    const std::string_view state = entry.attribute("state").value();
    Sheet sheet{.text = {},
                .name = unescaped_text(entry.attribute("name").value()),
                .is_hidden = state == "hidden" || state == "veryHidden"};
    const Relationship& link = parts[id.value()];
    // The others are charts and macros, which may be hidden and have no part.
    if (link.type != "worksheet" && (!link.type.empty() || sheet.is_hidden)) continue;
    SheetWriter(shared, sheet, written, most).write(package.text_of(link.part));
    if (!sheet.text.empty()) sheets.push_back(std::move(sheet));
  }
  return sheets;
}

}  // namespace deltamatch
