#include "live/change_reader.hpp"

#include <fmt/format.h>

#include "tables/break_tables.hpp"
#include "tables/table_text.hpp"
#include "tables/trade_rows.hpp"

namespace deltamatch {

ChangeText::ChangeText(const Call& call, std::string_view changed_table, TableFormat format)
    : table(changed_table), account(call.text("account")), store_(call.live.store), format_(format) {
  take_columns();
}

void ChangeText::take_columns() {
  const LiveStore::Status status = store_.status();
  columns_version_ = status.version;
  if (std::exchange(attributes_, status.attributes) == status.attributes) return;
  columns_ = is_of_breaks() ? break_columns(true)
                            : (table == "daily" ? daily_columns : unmatched_columns)(*attributes_);
  writer_.emplace(format_, columns_, text_, R"(","row":)");
}

void ChangeText::write_header(Output& out) {
  out.write("version,op,");
  const TableText header(format_, columns_, out);
}

std::size_t ChangeText::write(const Published& batch, std::string_view lead, Output& out) {
  if (table == "matches") return 0;
  if (batch.version > columns_version_) take_columns();
  const bool is_daily = table == "daily";
  const bool is_json = format_ == TableFormat::kJson;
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
  if (is_of_breaks()) {
    const auto is_wanted = [&](const std::optional<Finding>& found) {
      return found && (account.empty() || found->cells[Finding::kAccount] == account);
    };
    for (const BreakChange& change : batch.break_changes()) {
      const bool stands = is_wanted(change.after);
      if (!stands && !is_wanted(change.before)) continue;
      add_with(!stands                    ? "delete"
               : is_wanted(change.before) ? "update"
                                          : "insert",
               [&] { write_break(stands ? *change.after : *change.before, true, *writer_); });
    }
    return count;
  }
  const auto add = [&](std::string_view operation, Seq seq, const TradeView& row) {
    add_with(operation, [&] {
      (is_daily ? write_daily_row : write_unmatched_row)(seq, row, attributes_->size(), *writer_);
    });
  };
  const auto is_wanted = [&](const TradeView* row) {
    return row != nullptr && (account.empty() || row->account == account);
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

Json dates_text(const std::vector<std::int64_t>& dates) {
  Json list = Json::array();
  for (const std::int64_t date : dates) list.push(to_string(Date(std::chrono::days(date))));
  return list;
}

}  // namespace deltamatch
