#include "live/change_text.hpp"

#include <fmt/format.h>

#include "tables/break_tables.hpp"
#include "tables/table_text.hpp"
#include "tables/trade_rows.hpp"

namespace deltamatch {

ChangeText::ChangeText(const ChangeQuery& query, const std::vector<std::string>& attributes)
    : query_(query),
      attributes_(attributes.size()),
      columns_(query.table == "breaks"
                   ? break_columns(true)
                   : (query.table == "daily" ? daily_columns : unmatched_columns)(attributes)),
      writer_(query.format, columns_, text_, R"(","row":)") {}

void ChangeText::write_header(Output& out) const {
  out.write("version,op,");
  const TableText header(TableFormat::kCsv, columns_, out);
}

std::size_t ChangeText::write(const Published& batch, std::string_view lead, Output& out) {
  const std::string& table = query_.table;
  const std::string& account = query_.account;
  if (table == "matches") return 0;
  const bool is_daily = table == "daily";
  const bool is_json = query_.format == TableFormat::kJson;
  const std::string start =
      is_json ? fmt::format(R"({{"version":{},"op":")", batch.version) : fmt::format("{},", batch.version);
  std::size_t count = 0;
  const auto add_with = [&](std::string_view operation, absl::FunctionRef<void()> write_row) {
    text_.truncate(0);
    if (is_json) text_.append(count == 0 ? lead : ",");
    ++count;
    text_.append(start);
    text_.append(operation);
    if (!is_json) text_.append(",");
    write_row();
    if (is_json) text_.append("}");
    out.write(text_.view());
  };
  if (table == "breaks") {
    const auto is_wanted = [&](const std::optional<Break>& found) {
      return found && selects(account, found->account);
    };
    for (const BreakChange& change : batch.break_changes()) {
      const bool stands = is_wanted(change.after);
      if (!stands && !is_wanted(change.before)) continue;
      add_with(!stands                    ? "delete"
               : is_wanted(change.before) ? "update"
                                          : "insert",
               [&] { write_break(stands ? *change.after : *change.before, true, writer_); });
    }
    return count;
  }
  const auto add = [&](std::string_view operation, Seq seq, const TradeView& row) {
    add_with(operation,
             [&] { (is_daily ? write_daily_row : write_unmatched_row)(seq, row, attributes_, writer_); });
  };
  const auto is_wanted = [&](const TradeView* row) {
    return row != nullptr && selects(account, row->account);
  };
  if (is_daily) {
    batch.for_each_received([&](Seq seq, const TradeView& row) {
      if (is_wanted(&row)) add("insert", seq, row);
    });
    return count;
  }
  // A row that moves between accounts leaves the one's copy and enters the other's.
  batch.for_each_change([&](Seq seq, const TradeView* before, const TradeView* after) {
    if (is_wanted(after)) return add(is_wanted(before) ? "update" : "insert", seq, *after);
    if (is_wanted(before)) add("delete", seq, *before);
  });
  return count;
}

}  // namespace deltamatch
