#include "feeds/statements/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>

#include "deltamatch/replay.hpp"
#include "feeds/csv/records.hpp"
#include "feeds/profile.hpp"

namespace deltamatch {
namespace {

using Texts = std::vector<std::string>;

void add_line(std::vector<Section>& sections, const std::string& name, const Texts& columns,
              Section::Line line) {
  if (sections.empty() || sections.back().name != name || sections.back().columns != columns)
    sections.push_back({name, columns});
  sections.back().lines.push_back(std::move(line));
}

std::vector<Section> read_xml(std::string_view text) {
  pugi::xml_document document;
  if (const auto result =
          document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
      !result) {
    throw InputError(
        fmt::format("line {} is not XML: {}",
                    1 + std::ranges::count(text.substr(0, static_cast<std::size_t>(result.offset)), '\n'),
                    result.description()));
  }
  if (std::string_view(document.document_element().name()) != "FlexQueryResponse")
    throw InputError(
        "the only XML that is read is an Interactive Brokers Flex query, which starts with "
        "FlexQueryResponse");
  std::vector<Section> sections;
  std::size_t counted = 0;
  std::uint32_t line = 0;
  for (const pugi::xpath_node& found :
       document.select_nodes("/*/*/FlexStatement/*[@*] | /*/*/FlexStatement/*/*[@*]")) {
    const auto start = static_cast<std::size_t>(found.node().offset_debug()) - 1;
    if (start > counted)
      line += static_cast<std::uint32_t>(std::ranges::count(text.substr(counted, start - counted), '\n'));
    counted = std::max(counted, start);
    Texts columns;
    Section::Line row{{line, text.substr(start, text.find('>', start) + 1 - start)}, {}};
    for (const pugi::xml_attribute attribute : found.node().attributes()) {
      columns.emplace_back(attribute.name());
      row.cells.emplace_back(trim(attribute.value()));
    }
    if (!found.node().attribute("accountId")) {
      columns.emplace_back("accountId");
      row.cells.emplace_back(found.node().parent().parent().attribute("accountId").value());
    }
    add_line(sections, found.node().name(), columns, std::move(row));
  }
  return sections;
}

/// The table of trades may be far down, so the start decides whether to look for it.
bool is_of_thinkorswim(std::string_view text) {
  constexpr std::string_view kHeader = "Exec Time,Spread,Side,Qty";
  const auto is_near = [start = text.substr(0, 1 << 10)](std::string_view words) {
    return start.find(words) != std::string_view::npos;
  };
  return is_near(kHeader) || is_near("DATE,TIME,TYPE,REF #,DESCRIPTION") ||
         ((is_near("Account Statement") || is_near("Trade Activity") || is_near("Account Order History")) &&
          text.find(kHeader) != std::string_view::npos);
}

/// Sorts the lines of a CSV document into sections.
class Sorter {
 public:
  explicit Sorter(Document kind) : kind_(kind) {}

  void add(Section::Line line) {
    Texts& cells = line.cells;
    const std::string first = cells.empty() ? "" : cells[0];
    const std::string second = cells.size() < 2 ? "" : cells[1];
    if (kind_ == Document::kActivity && !cells.empty()) {
      name_ = first;
      cells.erase(cells.begin(), cells.begin() + std::min<std::ptrdiff_t>(2, std::ssize(cells)));
      if (second == "Header") columns_ = cells;
      if (second != "Data") return frame(std::move(line));
    } else if (kind_ == Document::kFlexCsv && (first == "HEADER" || first == "DATA")) {
      name_ = second;
      cells.erase(cells.begin(), cells.begin() + std::min<std::ptrdiff_t>(2, std::ssize(cells)));
      if (first == "HEADER") columns_.clear();
    } else if (kind_ == Document::kFlexCsv &&
               std::ranges::count(std::array{"BOF", "BOA", "BOS", "EOS", "EOA", "EOF", "MSG"}, first) > 0) {
      if (first == "BOS") name_ = second;
      if (first != "MSG") columns_.clear();
      return frame(std::move(line));
    }
    if (kind_ == Document::kThinkorswim) {
      const bool is_title = !first.empty() && std::ranges::count(cells, "") + 1 == std::ssize(cells);
      if (is_title || std::ranges::count(cells, "Exec Time") > 0) columns_.clear();
      if (is_title) return frame(std::move(line));
    }
    if (columns_.empty() || cells == columns_) {
      // Of a plain table, a title is not its header.
      if (kind_ != Document::kNone ||
          cells.size() - static_cast<std::size_t>(std::ranges::count(cells, "")) > 1)
        columns_ = cells;
      return frame(std::move(line));
    }
    // A spreadsheet pads every line to the widest.
    while (cells.size() > columns_.size() && cells.back().empty()) cells.pop_back();
    while (cells.size() < columns_.size() && columns_[cells.size()].empty()) cells.emplace_back();
    add_line(sections, name_, columns_, std::move(line));
  }

  void end_table() {
    if (kind_ == Document::kNone) columns_.clear();
  }

  std::vector<Section> sections;

 private:
  void frame(Section::Line line) { add_line(sections, "", {}, std::move(line)); }

  Document kind_;
  std::string name_;
  Texts columns_;
};

}  // namespace

std::string_view Section::cell(const Line& line, std::string_view column) const {
  const auto at = static_cast<std::size_t>(std::ranges::find(columns, column) - columns.begin());
  return at < std::min(columns.size(), line.cells.size()) ? std::string_view(line.cells[at]) : "";
}

Document kind_of_document(std::string_view text) {
  text = trim(text);
  if (text.starts_with("<?xml") || text.starts_with("<Flex")) return Document::kFlexXml;
  if (is_of_thinkorswim(text)) return Document::kThinkorswim;
  if (!text.starts_with('"') && !text.starts_with("BO") && !text.starts_with("HEADER") &&
      !text.starts_with("Statement") && !text.starts_with("Trades") &&
      !text.starts_with("Transaction History"))
    return Document::kNone;
  QuotedRecord record(',', 0);
  if (record.read(text.substr(0, kMaxRowBytes), false) != QuotedRecord::Outcome::kRead ||
      record.cells.size() < 2)
    return Document::kNone;
  if (record.cells[1] == "Header") return Document::kActivity;
  return std::ranges::count(std::array{"BOF", "BOA", "BOS", "HEADER"}, record.cells[0]) > 0
             ? Document::kFlexCsv
             : Document::kNone;
}

std::vector<Section> read_sections(std::string_view text, Document kind) {
  if (kind == Document::kFlexXml) return read_xml(text);
  const std::string_view start = text.substr(0, 1 << 12);
  const char delimiter = kind != Document::kNone ? ',' : std::ranges::max({',', ';', '\t'}, {}, [&](char c) {
    return std::ranges::count(start, c) * (c == ',' ? 1 : 2);
  });
  Sorter sorter(kind);
  QuotedRecord record(delimiter, 0);
  for (std::uint32_t line = 0; !text.empty(); text.remove_prefix(record.size())) {
    const bool is_read = record.read(text, false) == QuotedRecord::Outcome::kRead;
    const std::string_view whole = text.substr(0, record.size());
    std::vector<std::string> cells;
    for (const std::string_view cell : record.cells) {
      if (is_read) cells.emplace_back(trim(cell));
    }
    if (is_read && std::ranges::all_of(cells, &std::string::empty)) {
      sorter.end_table();
    } else {
      sorter.add({{line, whole}, std::move(cells)});
    }
    line += static_cast<std::uint32_t>(std::ranges::count(whole, '\n'));
  }
  return std::move(sorter.sections);
}

}  // namespace deltamatch
