#include <algorithm>
#include <map>

#include "feeds/brokers/figures.hpp"
#include "feeds/brokers/ibkr.hpp"

namespace deltamatch::ibkr {
namespace {

/// What the file's trades so far have made of one contract in one account.
struct Holding {
  const BrokerRow* last = nullptr;
  Decimal quantity;
};

void convert_before(BrokerRow& trade, const BrokerRow& last) {
  BrokerRow event = trade.twin();
  event.become(Action::kConvert);
  event.drop_fee();
  event.set(Field::kId, trade.alone->id + "/rename");
  event.set(Field::kSymbol, last.cell(Field::kSymbol));
  event.set(event_field::kToSymbol, trade.cell(Field::kSymbol));
  if (const auto time = trade.alone->time)
    event.set(Field::kTime,
              to_string(std::max(*time - std::chrono::nanoseconds(1), last.alone->time.value_or(*time))));
  trade.rewrite.before.push_back(std::move(event.rewrite));
}

}  // namespace

void follow_renames(std::span<BrokerRow> rows) {
  std::vector<BrokerRow*> trades;
  for (BrokerRow& row : rows) {
    if (row.alone && !is_edit(row.alone->action) && !row.cell({"conid"}).empty()) trades.push_back(&row);
  }
  std::ranges::stable_sort(trades, {}, [](const BrokerRow* row) { return row->alone->time; });
  std::map<std::array<std::string_view, 3>, Holding> holdings;
  for (BrokerRow* row : trades) {
    Holding& held = holdings[{account_of(*row), row->cell({"conid"}), row->cell(Field::kCurrency)}];
    // A close of more than the file opened is of lots from an earlier file.
    if (held.last != nullptr && held.last->alone->symbol != row->alone->symbol &&
        (held.quantity != 0 || row->alone->effect == Effect::kClose))
      convert_before(*row, *held.last);
    held = {row, held.quantity + (row->alone->side == Side::kSell ? -abs(row->quantity()) : row->quantity())};
  }
}

}  // namespace deltamatch::ibkr
