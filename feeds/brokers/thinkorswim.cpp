#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "feeds/brokers/brokers.hpp"
#include "feeds/brokers/figures.hpp"

namespace deltamatch {
namespace {

/// The trades of one underlying in one second, which the cash tables charge as one.
struct Order {
  std::vector<BrokerRow*> legs;
  Decimal fee;
};
/// By date and underlying, and then by the time of day.
using Orders = std::map<std::pair<Date, std::string>, std::map<std::chrono::nanoseconds, Order>>;

std::optional<std::pair<Date, std::chrono::nanoseconds>> moment_of(const BrokerRow& row,
                                                                   std::string_view text) try {
  const Stamp stamp = text.empty() ? Stamp() : read_stamp(text, row.source().date_order, {});
  if (!stamp.date) return std::nullopt;
  return std::pair(*stamp.date, stamp.clock.value_or(std::chrono::nanoseconds()));
} catch (const RowError&) {
  return std::nullopt;
}

std::string underlying_of(const BrokerRow& trade) {
  const std::string_view symbol = trade.cell(Field::kSymbol);
  return std::string(symbol.substr(0, symbol.find_first_of(" :")));
}

bool is_option(const BrokerRow* trade) {
  return is_any(trade->cell({"Type"}), {"CALL", "PUT"});
}

/// Older readers took a row that has a time for a trade in its underlying, with no effect. It keeps that id.
void keep_earlier_ids(std::span<BrokerRow> rows) {
  std::vector<BrokerRow> as_read(rows.begin(), rows.end());
  for (BrokerRow& row : as_read) {
    row.set(Field::kAction, to_string(Action::kNew));
    row.set(Field::kEffect, "");
  }
  read_each_alone(as_read);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::optional<Trade>& trade = as_read[at].alone;
    if (!trade) continue;
    rows[at].set(Field::kId, trade->id);
    EarlierReading earlier;
    earlier.symbol = trade->symbol;
    if (is_option(&rows[at])) rows[at].note_earlier(earlier);
  }
}

Orders time_legs(std::span<BrokerRow> rows) {
  Orders orders;
  std::string_view time;
  for (BrokerRow& row : rows) {
    if (row.table() != BrokerRow::Table::kTrades) continue;
    if (!row.cell(Field::kTime).empty() || !row.cell({"Spread"}).empty()) time = row.cell(Field::kTime);
    row.set(Field::kTime, time);
    if (const auto moment = moment_of(row, time))
      orders[{moment->first, underlying_of(row)}][moment->second].legs.push_back(&row);
  }
  return orders;
}

/// The two tables' clocks may differ, so it is the nearest of that day, in a symbol that the cash row names.
Order* order_of(const BrokerRow& cash, Orders& orders) {
  const auto moment = moment_of(
      cash, fmt::format("{} {}", cash.cell({"Exec Date", "Date"}), cash.cell({"Exec Time", "Time"})));
  const std::vector<std::string> words =
      absl::StrSplit(std::string(cash.cell({"Description"})), absl::ByAnyChar(" :"));
  std::pair<std::chrono::nanoseconds, Order*> nearest(std::chrono::nanoseconds::max(), nullptr);
  for (const std::string& word : moment ? words : std::vector<std::string>()) {
    for (auto& [clock, order] : orders[{moment->first, word}]) {
      if (const auto apart = std::chrono::abs(clock - moment->second); apart < nearest.first)
        nearest = {apart, &order};
    }
  }
  return nearest.second;
}

/// By quantity. Beside options, stock trades for nothing.
void share_fee(Order& order) {
  if (std::ranges::any_of(order.legs, is_option)) std::erase_if(order.legs, std::not_fn(is_option));
  Decimal quantity;
  for (const BrokerRow* leg : order.legs) quantity += abs(leg->quantity());
  for (BrokerRow* leg : order.legs) {
    if (quantity == 0) return;
    leg->rewrite.more_fee = fee_share(order.fee, abs(leg->quantity()), quantity);
    order.fee -= leg->rewrite.more_fee;
    quantity -= abs(leg->quantity());
  }
}

/// From `Removed due to Expiration ... EXP: -1.0 .ABC260320P20`. False if it says anything else.
bool expire(BrokerRow& cash) {
  // An index's weekly options have a root of their own here, and the index's among the trades.
  static const RE2 kExpiry(
      R"((?i)due to Expiration.* \.(?:(SPX|RUT|VIX)W|(NDX)P|(\w+))(\d{6}[CP])([\d.]+)$)");
  std::string weekly;
  std::string afternoon;
  std::string root;
  std::string terms;
  std::string strike;
  if (!RE2::PartialMatch(cash.cell({"Description"}), kExpiry, &weekly, &afternoon, &root, &terms, &strike))
    return false;
  cash.become(Action::kExpire);
  cash.set(Field::kSymbol, fmt::format("{:6}{}{:0>8}", weekly + afternoon + root, terms,
                                       scale(cash.number(strike), 1000, 1).to_string()));
  return true;
}

void read_cash(BrokerRow& cash, Orders& orders) {
  const std::string_view type = cash.cell({"Type"});
  const bool moves_no_cash = cash.number(cash.cell({"Amount"})) == 0;
  if (type == "TRD") {
    if (Order* order = order_of(cash, orders)) {
      order->fee -= cash.number(cash.cell({"Misc Fees"})) + cash.number(cash.cell({"Commissions & Fees"}));
    } else {
      cash.rewrite.warning =
          "is a trade that Account Trade History lacks, so it was not booked: export the statement with that "
          "table open, or book it from a second file";
    }
  } else if ((type == "RAD" && moves_no_cash && !expire(cash)) || type == "EXP" ||
             (type == "RAD" && !moves_no_cash &&
              has_any(cash.cell({"Description"}), {"due to", "settle", "merger"}))) {
    cash.rewrite.warning =
        "may move a position, and was not booked: book it from a second file, as an event (see events.md)";
  }
}

}  // namespace

void rewrite_thinkorswim(std::span<BrokerRow> rows) {
  keep_earlier_ids(rows);
  Orders orders = time_legs(rows);
  for (BrokerRow& row : rows) {
    if (row.table() == BrokerRow::Table::kOther) read_cash(row, orders);
  }
  for (auto& [day, of_day] : orders) {
    for (auto& [clock, order] : of_day) share_fee(order);
  }
}

}  // namespace deltamatch
