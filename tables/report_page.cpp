#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "deltamatch/reconcile.hpp"
#include "values/arithmetic.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr std::uint64_t kMostRowsShown = 2000;
constexpr Decimal kDroppedPlaces = 1'000'000'000'000;

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Reconciliation</title>
<style>
body { margin: 24px; color: #1b232b; font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
h1 { color: #c0322b; } h1.clean { color: #19773f; } h2 { margin: 28px 0 0; } p { margin: 4px 0 8px; color: #5d6a77; }
table { width: 100%; border-collapse: collapse; } th { background: #f4f6f8; } td, th { overflow-wrap: anywhere; }
th, td { padding: 4px 8px; border-bottom: 1px solid #dde2e7; text-align: left; vertical-align: top; }
small { display: block; color: #5d6a77; font-size: 12px; }
@media (max-width: 700px) { body { margin: 12px; } tr, td { display: block; } th { display: none; }
  tr { padding: 6px 0; border-bottom: 1px solid #dde2e7; } td { padding: 0; border: 0; }
  td:empty { display: none; } td::before { content: attr(data-label) ": "; font-weight: 600; } }
</style>
)";

std::string as_html(std::string_view text) {
  return absl::StrReplaceAll({text.data(), text.size()}, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

/// A column of the page shows several of the table's: some on its first line, and the rest in small print.
struct PageColumn {
  const char* heading;
  std::vector<std::string_view> first, rest;
};

/// An average price has 18 places, which nobody reads. The CSV files have them all.
std::string shortened(std::string_view figure) {
  const std::optional<Decimal> exact = Decimal::parse(figure);
  if (!exact) return std::string(figure);
  const Decimal rounded = scale(scale(*exact, 1, kDroppedPlaces), kDroppedPlaces, 1);
  return rounded == *exact || rounded == 0 ? std::string(figure) : "≈" + rounded.to_string();
}

std::string cell_html(std::string_view column, std::string_view cell) {
  const auto is = [&](std::string_view kind) { return column.ends_with(kind); };
  if (is("_difference"))
    return cell == "0" ? "" : fmt::format("{} {}", column.substr(0, column.find('_')), shortened(cell));
  if (is("price")) return "at " + shortened(cell);
  if (is("fee")) return "· fee " + shortened(cell);
  if (is("_cost")) return "· cost " + shortened(cell);
  if (column == "unexplained_quantity") return shortened(cell) + " unexplained";
  if (column == "kind" || column == "cause" || column == "fields" || column == "pass")
    return absl::StrReplaceAll({cell.data(), cell.size()}, {{"_", " "}, {";", ", "}});
  return as_html(printable(cell));
}

/// `file` has all the table's rows, if the page does not.
void write_section(const char* title, const char* explanation, const Table& table,
                   const std::vector<PageColumn>& layout, const char* file, Output& out) {
  std::string rows;
  std::uint64_t count = 0;
  table.for_each_row([&](std::span<const std::string_view> cells) {
    if (++count > kMostRowsShown) return;
    const auto joined = [&](const std::vector<std::string_view>& names) {
      std::string text;
      for (const std::string_view name : names) {
        const auto at =
            static_cast<std::size_t>(std::ranges::find(table.columns(), name) - table.columns().begin());
        if (at < cells.size() && !cells[at].empty()) text += cell_html(name, cells[at]) + ' ';
      }
      return std::string(trim(text));
    };
    rows += "<tr>";
    for (const PageColumn& column : layout) {
      const std::string rest = joined(column.rest);
      rows += fmt::format("<td data-label=\"{}\">{}{}</td>", column.heading, joined(column.first),
                          rest.empty() ? "" : "<small>" + rest + "</small>");
    }
    rows += '\n';
  });
  if (count == 0) return;
  std::string head;
  for (const PageColumn& column : layout) head += fmt::format("<th>{}", column.heading);
  out.write(fmt::format(
      "<h2>{}</h2>\n<p>{}{}</p>\n<table>\n<tr>{}\n{}</table>\n", title, explanation,
      count > kMostRowsShown ? fmt::format(" These are the first {}; {} has all.", kMostRowsShown, file) : "",
      head, rows));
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
  const PageColumn trade{"Trade", {"action", "side", "symbol", "currency"}, {"account", "trade_date"}};
  const PageColumn ours{"Ours", {"ours_quantity", "ours_price", "ours_fee", "ours_cost"}, {"ours_ids"}};
  const PageColumn theirs{
      "Theirs", {"theirs_quantity", "theirs_price", "theirs_fee", "theirs_cost"}, {"theirs_ids"}};
  write_section(
      "Breaks",
      "A mismatch is on both sides, and differs in the fields named. The others are on one side only.",
      position_breaks_table(result.breaks),
      {{"Break", {"kind"}, {"fields"}},
       trade,
       ours,
       theirs,
       {"Cause", {"cause", "unexplained_quantity"}, {"fix"}}},
      "breaks.csv", out);
  write_section("Rows that could not be read",
                "They took no part, so their partners may be among the breaks.", rejects_table(rejects),
                {{"File", {"file"}, {}},
                 {"Line", {"line"}, {}},
                 {"Cell", {"column"}, {"value"}},
                 {"Why", {"reason"}, {"text"}}},
                "rejects.csv", out);
  write_section("Differences tolerated", "These were paired. Each difference is theirs less ours.",
                pairs_table(tolerated),
                {trade,
                 ours,
                 theirs,
                 {"Difference",
                  {"quantity_difference", "price_difference", "cash_difference", "fee_difference"},
                  {"pass"}}},
                "pairs.csv", out);
}

}  // namespace deltamatch
