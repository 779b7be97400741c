#include <fmt/format.h>

#include <algorithm>

#include "feeds/brokers/ibkr.hpp"

namespace deltamatch::ibkr {
namespace {

/// Empty unless it is another account at this broker.
std::string_view other_account(const BrokerRow& row) {
  const std::string_view other = row.table() != BrokerRow::Table::kTransfers ? ""
                                 : row.cell({"Xfer Account"}).empty()
                                     ? row.cell({"TransferAccount", "account"})
                                     : row.cell({"Xfer Account"});
  return is_any(row.cell({"type"}), {"Internal"}) && other != "--" ? other : "";
}

bool is_sent(const BrokerRow& row) {
  return is_any(row.cell({"direction"}), {"Out"});
}

void send(BrokerRow& row, std::string_view from, std::string_view to) {
  row.become(Action::kTransfer);
  row.set(Field::kAccount, from);
  row.set(event_field::kToAccount, to);
  row.set_figure(Field::kQuantity, abs(quantity_of(row)));
  if (to.empty()) return;
  // Each account's statement has this transfer. With only what both agree on, the second is a duplicate.
  for (const Field field : {Field::kId, Field::kAlias, Field::kTime, Field::kOrder}) row.set(field, "");
}

}  // namespace

void rewrite_transfers(std::span<BrokerRow> rows) {
  std::vector<BrokerRow*> transfers, sent;
  for (BrokerRow& row : rows) {
    if (row.table() != BrokerRow::Table::kTransfers || !row.is_undecided()) continue;
    transfers.push_back(&row);
    if (is_sent(row)) sent.push_back(&row);
  }
  for (BrokerRow* row : transfers) {
    row->set(Field::kTradeDate, row->cell({"date", "dateTime", "reportDate"}));
    if (quantity_of(*row) == 0) {
      row->rewrite.reject = "is a transfer with no quantity: add Quantity to the query";
    } else if (is_sent(*row)) {
      send(*row, account_of(*row), other_account(*row));
    } else if (!is_any(row->cell({"direction"}), {"In"})) {
      row->rewrite.reject = "is a transfer with no direction: add Direction to the query";
    } else if (other_account(*row).empty()) {
      const std::string quantity = abs(quantity_of(*row)).to_string();
      row->rewrite.reject = fmt::format(
          "brings in lots whose cost and age the file lacks: in a second file, add for each lot the row "
          "symbol={}, side={}, quantity={} or its part, original_quantity=the same, price=?, time=?, "
          "account={}, currency={}",
          row->cell(Field::kSymbol), quantity_of(*row) > 0 ? "buy" : "sell", quantity, account_of(*row),
          row->cell(Field::kCurrency));
    } else if (const auto twin = std::ranges::find_if(sent,
                                                      [&](const BrokerRow* out) {
                                                        return account_of(*out) == other_account(*row) &&
                                                               other_account(*out) == account_of(*row) &&
                                                               out->cell({"symbol"}) ==
                                                                   row->cell({"symbol"}) &&
                                                               quantity_of(*out) == -quantity_of(*row);
                                                      });
               twin != sent.end()) {
      sent.erase(twin);
      row->rewrite.skip = "part of an event";
    } else {
      send(*row, other_account(*row), account_of(*row));
    }
  }
}

}  // namespace deltamatch::ibkr
