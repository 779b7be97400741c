#include "tables/report_page.hpp"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "tables/table_page.hpp"

namespace deltamatch {
namespace {

constexpr std::uint64_t kMostRowsShown = 2000;

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Reconciliation</title>
<style>
body { margin: 24px; color: #1b232b; font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
h1 { color: #c0322b; } h1.clean { color: #19773f; } h2 { margin: 28px 0 0; } p { margin: 4px 0 8px; color: #5d6a77; }
table { border-collapse: collapse; } th { position: sticky; top: 0; background: #f4f6f8; }
th, td { max-width: 26em; padding: 4px 10px; border-bottom: 1px solid #dde2e7; text-align: left; overflow-wrap: break-word; }
.number { text-align: right; }
</style>
)";

std::string as_html(std::string_view text) {
  return absl::StrReplaceAll({text.data(), text.size()}, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

void write_section(const ReportSection& section, Output& out) {
  const std::vector<std::string>& columns = section.table.columns;
  std::vector<std::vector<std::string>> rows;
  const auto next =
      write_page(section.table, TableFormat::kAligned, "", {}, kMostRowsShown, [&](std::string_view row) {
        rows.push_back(absl::StrSplit(absl::string_view(row.data(), row.size() - 1), RowWriter::kCellEnd));
      });
  if (rows.empty()) return;
  std::vector<std::string> lines(rows.size() + 1);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (std::ranges::all_of(rows, [&](const auto& row) { return row[column].empty(); })) continue;
    const bool is_number = std::ranges::all_of(
        rows, [&](const auto& row) { return row[column].empty() || Decimal::parse(row[column]); });
    const char* style = is_number ? " class=number" : "";
    lines[0] += fmt::format("<th{}>{}", style, absl::StrReplaceAll(columns[column], {{"_", " "}}));
    for (std::size_t row = 0; row < rows.size(); ++row)
      lines[row + 1] += fmt::format("<td{}>{}", style, as_html(rows[row][column]));
  }
  out.write(fmt::format(
      "<h2>{}</h2>\n<p>{}{}</p>\n<table>\n<tr>{}\n</table>\n", section.title, section.explanation,
      next ? fmt::format(" These are the first {}; {} has all.", kMostRowsShown, section.file) : "",
      fmt::join(lines, "\n<tr>")));
}

}  // namespace

void write_report_page(const std::string& verdict, bool is_clean, const std::vector<std::string>& summary,
                       const std::vector<ReportSection>& sections, Output& out) {
  out.write(fmt::format("{}<h1{}>{}</h1>\n<ul>\n", kHead, is_clean ? " class=clean" : "", as_html(verdict)));
  for (const std::string& line : summary) out.write("<li>" + as_html(line) + '\n');
  out.write("</ul>\n");
  for (const ReportSection& section : sections) write_section(section, out);
}

}  // namespace deltamatch
