#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "deltamatch/reconcile.hpp"
#include "values/text.hpp"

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

/// `file` has all the table's rows, if the page does not.
void write_section(const char* title, const char* explanation, const Table& table, const char* file,
                   Output& out) {
  const std::vector<std::string>& columns = table.columns();
  std::vector<std::vector<std::string>> rows;
  bool has_more = false;
  table.for_each_row([&](std::span<const std::string_view> cells) {
    has_more = rows.size() == kMostRowsShown;
    if (!has_more) std::ranges::transform(cells, std::back_inserter(rows.emplace_back()), printable);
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
  out.write(
      fmt::format("<h2>{}</h2>\n<p>{}{}</p>\n<table>\n<tr>{}\n</table>\n", title, explanation,
                  has_more ? fmt::format(" These are the first {}; {} has all.", kMostRowsShown, file) : "",
                  fmt::join(lines, "\n<tr>")));
}

}  // namespace

void write_report(const Reconciliation& result, const std::vector<Reject>& rejects,
                  const std::string& verdict, bool is_clean, const std::vector<std::string>& summary,
                  Output& out) {
  out.write(fmt::format("{}<h1{}>{}</h1>\n<ul>\n", kHead, is_clean ? " class=clean" : "", as_html(verdict)));
  for (const std::string& line : summary) out.write("<li>" + as_html(line) + '\n');
  out.write("</ul>\n");
  std::vector<Pair> tolerated;
  std::ranges::copy_if(result.pairs, std::back_inserter(tolerated), &Pair::is_tolerated);
  write_section(
      "Breaks",
      "A mismatch is on both sides, and differs in the fields named. The others are on one side only.",
      breaks_table(result.breaks), "breaks.csv", out);
  write_section("Rows that could not be read",
                "They took no part, so their partners may be among the breaks.", rejects_table(rejects),
                "rejects.csv", out);
  write_section("Differences tolerated", "These were paired. Each difference is theirs less ours.",
                pairs_table(tolerated), "pairs.csv", out);
}

}  // namespace deltamatch
