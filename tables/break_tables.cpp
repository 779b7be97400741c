#include "tables/break_tables.hpp"

namespace deltamatch {
std::vector<std::string> break_columns(bool in_store) {
  std::vector<std::string> columns(Finding::kColumns.begin(), Finding::kColumns.end());
  if (in_store) columns.insert(columns.end(), {"seq", "age"});
  return columns;
}

void write_break(const Finding& found, bool in_store, RowWriter& out) {
  for (std::size_t at = 0; at < found.cells.size(); ++at)
    at < Finding::kFirstFigure ? out.text(found.cells[at]) : out.word(found.cells[at]);
  if (in_store) {
    out.count(found.seq());
    out.count(static_cast<std::uint64_t>(found.age));
  }
  out.end_row();
}

Table breaks_table(const std::vector<Finding>& breaks, bool in_store) {
  return table_of(break_columns(in_store), breaks,
                  [in_store](const Finding& found, RowWriter& out) { write_break(found, in_store, out); });
}

Table pairs_table(const std::vector<Finding>& pairs) {
  std::vector<std::string> columns = break_columns(false);
  columns.front() = "pass";
  columns.erase(columns.begin() + 1);
  columns.insert(columns.end(),
                 {"quantity_difference", "price_difference", "cash_difference", "fee_difference"});
  return table_of(columns, pairs, [](const Finding& pair, RowWriter& out) {
    for (std::size_t at = 0; at < pair.cells.size(); ++at) {
      if (at != 1) at < Finding::kFirstFigure ? out.text(pair.cells[at]) : out.word(pair.cells[at]);
    }
    for (const Decimal difference :
         {pair.quantity_difference, pair.price_difference, pair.cash_difference, pair.fee_difference})
      out.decimal(difference);
    out.end_row();
  });
}

Table resolutions_table(const std::vector<Resolution>& resolutions, absl::flat_hash_set<Seq> standing) {
  return table_of(
      {"seq", "time", "kind", "state", "reason", "ours_ids", "theirs_ids"}, resolutions,
      [standing = std::move(standing)](const Resolution& resolution, RowWriter& out) {
        out.count(resolution.seq);
        out.time(Time(std::chrono::nanoseconds(resolution.time)));
        out.word(resolution.is_pair ? "pair" : "write_off");
        out.word(standing.contains(resolution.seq) ? "standing" : "reopened");
        for (const auto* text : {&resolution.reason, &resolution.ours_ids, &resolution.theirs_ids})
          out.text(*text);
        out.end_row();
      });
}

void keep_only(const Filter& filter, std::vector<Finding>& breaks) {
  std::erase_if(breaks, [&](const Finding& found) {
    return (!filter.account.empty() && found.cells[Finding::kAccount] != filter.account) ||
           (!filter.symbol.empty() && found.cells[Finding::kSymbol] != filter.symbol);
  });
}

}  // namespace deltamatch
