#include "engine/delta/lot.hpp"

namespace deltamatch {
namespace {

Decimal original_quantity(const Lot& lot, const TradeView& row) {
  if (lot.original_quantity != 0) return lot.original_quantity;
  return row.original_quantity.value_or(row.quantity.value_or(0));
}

[[gnu::noinline]] void show_move(const Lot& lot, const DailyTable& daily, TradeView& row,
                                 std::string& attributes) {
  const BookKey key = daily.keys[lot.book];
  row.account = key.account;
  row.symbol = key.symbol;
  row.currency = key.currency;
  row.multiplier = lot.multiplier;
  if (row.action != Action::kNew) {
    row.action = Action::kNew;
    row.side = lot.side;
    // The lot has its own figures. These only make the row a trade that a store can keep.
    row.quantity = 1;
    row.price = 0;
  }
  std::string moved_by;
  if (const auto column = daily.attributes.find(kMovedBy))
    append_attribute(moved_by, static_cast<AttributeColumn>(*column), daily[lot.moved_by].id());
  row.attributes = attributes = merge_attributes(row.attributes, moved_by);
}

}  // namespace

Decimal original_quantity(const Lot& lot, const DailyTable& daily) {
  return lot.original_quantity != 0 ? lot.original_quantity : original_quantity(lot, daily.view(lot.slot));
}

TradeView opening_view(const Lot& lot, const DailyTable& daily, std::string& attributes) {
  TradeView row = daily.view(lot.slot);
  if (lot.moved_by != kNoSlot) show_move(lot, daily, row, attributes);
  return row;
}

void make_unmatched(const Lot& lot, TradeView& row) {
  row.original_quantity = original_quantity(lot, row);
  row.quantity = lot.quantity;
  row.price = lot.price;
  row.fee = lot.fee_known ? std::optional(lot.fee) : std::nullopt;
  row.effect = lot.closing ? Effect::kClose : Effect::kOpen;
}

TradeView unmatched_view(const Lot& lot, const DailyTable& daily, std::string& attributes) {
  TradeView row = opening_view(lot, daily, attributes);
  make_unmatched(lot, row);
  return row;
}

Trade to_trade(const Lot& lot, const DailyTable& daily) {
  std::string attributes;
  return to_trade(seq_of(lot, daily), unmatched_view(lot, daily, attributes), daily.attributes);
}

}  // namespace deltamatch
