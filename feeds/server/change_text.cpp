#include "feeds/server/change_text.hpp"

#include <fmt/format.h>

#include "feeds/tables/trade_rows.hpp"

namespace deltamatch {

ChangeText::ChangeText(const Call& call)
    : table(call.choice("table", {"unmatched", "daily"})),
      account(call.text("account")),
      store_(call.live.store) {}

std::size_t ChangeText::write(const Published& batch, std::string_view lead, Output& out) {
  const bool is_daily = table == "daily";
  if (batch.version > columns_version_) {
    const LiveStore::Status status = store_.status();
    columns_version_ = status.version;
    if (std::exchange(attributes_, status.attributes) != status.attributes)
      writer_.emplace(TableFormat::kJson, (is_daily ? daily_columns : unmatched_columns)(*attributes_), text_,
                      R"(","row":)");
  }
  const std::string start = fmt::format(R"({{"version":{},"op":")", batch.version);
  std::size_t count = 0;
  const auto add = [&](std::string_view operation, Seq seq, const TradeView& row) {
    text_.truncate(0);
    for (const std::string_view piece : {count++ == 0 ? lead : ",", std::string_view(start), operation})
      text_.append(piece);
    (is_daily ? write_daily_row : write_unmatched_row)(seq, row, attributes_->size(), *writer_);
    text_.append("}");
    out.write(text_.view());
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
