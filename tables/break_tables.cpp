#include "tables/break_tables.hpp"

#include <set>

#include "deltamatch/reconcile.hpp"
#include "reconcile/break_text.hpp"
#include "reconcile/finding.hpp"
#include "tables/table_parts.hpp"

namespace deltamatch {
namespace {

void write_cells(const BreakCells& cells, std::size_t first, RowWriter& out) {
  for (std::size_t at = first; at < cells.size(); ++at)
    at < kFirstFigure ? out.text(cells[at]) : out.word(cells[at]);
}

constexpr std::ptrdiff_t kOnlyInStore = 2;

void write_break_cells(const Break& found, bool in_store, RowWriter& out) {
  write_cells(cells_of(found), 0, out);
  if (in_store) {
    out.count(found.seq);
    out.count(static_cast<std::uint64_t>(found.age));
  }
  const LaterCells later = later_cells_of(found);
  for (const std::string& cell : std::span(later.begin(), later.end() - (in_store ? 0 : kOnlyInStore)))
    out.text(cell);
}

std::vector<Break> passing(std::vector<Break> breaks, const Filter& filter) {
  std::erase_if(breaks, [&](const Break& found) {
    return !selects(filter.account, found.account) || !selects(filter.symbol, found.symbol);
  });
  return breaks;
}

}  // namespace

std::vector<std::string> break_columns(bool in_store) {
  std::vector<std::string> columns(kBreakColumns.begin(), kBreakColumns.end());
  if (in_store) columns.insert(columns.end(), {"seq", "age"});
  columns.insert(columns.end(), kLaterBreakColumns.begin(),
                 kLaterBreakColumns.end() - (in_store ? 0 : kOnlyInStore));
  return columns;
}

void write_break(const Break& found, bool in_store, RowWriter& out) {
  write_break_cells(found, in_store, out);
  out.end_row();
}

Table fixes_table(const std::vector<Break>& breaks) {
  TextTable table{{kFixColumns.begin(), kFixColumns.end()}};
  for (std::string& column : table.columns) {
    if (column == "quantity" || column == "price" || column == "fee") column += '=';
  }
  std::set<std::vector<std::string>> seen;
  for (const Break& found : breaks) {
    for (const Trade& fix : found.fixes) {
      const auto cells = fix_cells(fix);
      if (seen.emplace(cells.begin(), cells.end()).second)
        table.rows.emplace_back(cells.begin(), cells.end());
    }
  }
  return std::move(table).to_table();
}

Table position_breaks_table(const std::vector<Break>& breaks) {
  return position_breaks_table(std::vector(breaks), {});
}

Table position_breaks_table(std::vector<Break>&& breaks, const Filter& filter) {
  std::vector<std::string> columns = break_columns(false);
  columns.insert(columns.end(), {"ours_cost", "theirs_cost", "unexplained_quantity", "explained_by"});
  return row_for_each(passing(std::move(breaks), filter), columns, [](const Break& found, RowWriter& out) {
    write_break_cells(found, false, out);
    for (const auto& figure : {found.ours_cost, found.theirs_cost, found.unexplained_quantity})
      out.word(figure ? figure->to_string() : "");
    out.text(joined_ids(found.explained_by));
    out.end_row();
  });
}

Table awaiting_table(std::vector<Break> awaiting, const Filter& filter) {
  TextTable table{
      {"account", "symbol", "currency", "trade_date", "seq#", "action", "id", "side", "quantity=", "price="}};
  for (const Break& row : passing(std::move(awaiting), filter)) {
    const BreakCells cells = cells_of(row);
    table.rows.push_back({row.account, row.symbol, row.currency, to_string(row.trade_date.value_or(Date())),
                          std::to_string(row.seq), std::string(to_string(row.action)),
                          joined_ids(row.ours.ids), std::string(to_string(row.side)), cells[kFirstFigure],
                          cells[kFirstFigure + 1]});
  }
  return std::move(table).to_table();
}

Table awaiting_table(const std::vector<Break>& awaiting) {
  return awaiting_table(awaiting, {});
}

Table TextTable::to_table() && {
  std::string marks;
  for (std::string& column : columns) {
    marks += column.back();
    if (column.ends_with('#') || column.ends_with('=')) column.pop_back();
  }
  return row_for_each(std::move(rows), columns,
                      [marks](const std::vector<std::string>& cells, RowWriter& out) {
                        for (std::size_t at = 0; at < cells.size(); ++at) {
                          if (marks[at] == '#' && !cells[at].empty()) {
                            out.count(std::stoull(cells[at]));
                          } else {
                            marks[at] == '=' ? out.word(cells[at]) : out.text(cells[at]);
                          }
                        }
                        out.end_row();
                      });
}

Table breaks_table(const std::vector<Break>& breaks) {
  return row_for_each(std::span(breaks), break_columns(false),
                      [](const Break& found, RowWriter& out) { write_break(found, false, out); });
}

Table stored_breaks_table(std::vector<Break> breaks, const Filter& filter) {
  return row_for_each(passing(std::move(breaks), filter), break_columns(true),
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

}  // namespace deltamatch
