#include "tables/break_tables.hpp"

#include "deltamatch/reconcile.hpp"
#include "reconcile/break_text.hpp"
#include "tables/table_parts.hpp"

namespace deltamatch {
namespace {

void write_cells(const BreakCells& cells, std::size_t first, RowWriter& out) {
  for (std::size_t at = first; at < cells.size(); ++at)
    at < kFirstFigure ? out.text(cells[at]) : out.word(cells[at]);
}

}  // namespace

std::vector<std::string> break_columns(bool in_store) {
  std::vector<std::string> columns(kBreakColumns.begin(), kBreakColumns.end());
  if (in_store) columns.insert(columns.end(), {"seq", "age"});
  return columns;
}

void write_break(const Break& found, bool in_store, RowWriter& out) {
  write_cells(cells_of(found), 0, out);
  if (in_store) {
    out.count(found.seq);
    out.count(static_cast<std::uint64_t>(found.age));
  }
  out.end_row();
}

Table breaks_table(const std::vector<Break>& breaks) {
  return row_for_each(std::span(breaks), break_columns(false),
                      [](const Break& found, RowWriter& out) { write_break(found, false, out); });
}

Table stored_breaks_table(std::vector<Break> breaks, const Filter& filter) {
  std::erase_if(breaks, [&](const Break& found) {
    return !selects(filter.account, found.account) || !selects(filter.symbol, found.symbol);
  });
  return row_for_each(std::move(breaks), break_columns(true),
                      [](const Break& found, RowWriter& out) { write_break(found, true, out); });
}

Table pairs_table(const std::vector<Pair>& pairs) {
  std::vector<std::string> columns{"pass"};
  columns.insert(columns.end(), kBreakColumns.begin() + kFirstCompared, kBreakColumns.end());
  columns.insert(columns.end(),
                 {"quantity_difference", "price_difference", "cash_difference", "fee_difference"});
  return row_for_each(std::span(pairs), columns, [](const Pair& pair, RowWriter& out) {
    out.word(to_string(pair.pass));
    write_cells(cells_of(pair), kFirstCompared, out);
    for (const Decimal difference :
         {pair.quantity_difference, pair.price_difference, pair.cash_difference, pair.fee_difference})
      out.decimal(difference);
    out.end_row();
  });
}

Table resolutions_table(std::vector<Resolution> resolutions, absl::flat_hash_set<Seq> standing) {
  return row_for_each(
      std::move(resolutions), {"seq", "time", "kind", "state", "reason", "ours_ids", "theirs_ids"},
      [standing = std::move(standing)](const Resolution& resolution, RowWriter& out) {
        out.count(resolution.seq);
        out.time(time_from(resolution.time));
        out.word(resolution.is_pair ? "pair" : "write_off");
        out.word(standing.contains(resolution.seq) ? "standing" : "reopened");
        for (const auto* text : {&resolution.reason, &resolution.ours_ids, &resolution.theirs_ids})
          out.text(*text);
        out.end_row();
      });
}

}  // namespace deltamatch
