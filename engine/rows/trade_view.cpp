#include "engine/rows/trade_view.hpp"

#include "values/text.hpp"

namespace deltamatch {
namespace {

template <class From, class To>
void copy_fields(const From& from, To& to) {
  to.action = from.action;
  to.side = from.side;
  to.effect = from.effect;
  to.derivative = from.derivative;
  to.correction = from.correction;
  to.whole_row = from.whole_row;
  to.time = from.time;
  to.trade_date = from.trade_date;
  to.id = trim(from.id);
  to.ref = trim(from.ref);
  to.account = trim(from.account);
  to.symbol = trim(from.symbol);
  to.currency = trim(from.currency);
  to.lot = trim(from.lot);
  to.order = trim(from.order);
  to.alias = trim(from.alias);
  to.quantity = from.quantity;
  to.price = from.price;
  to.fee = from.fee;
  to.multiplier = from.multiplier;
  to.original_quantity = from.original_quantity;
  to.ratio = from.ratio;
}

template <class Field>
void replace_if_given(Field& field, const Field& given) {
  if (given != Field{}) field = given;
}

TradeView replaced(const TradeView& trade, const TradeView& row) {
  TradeView next = row;
  next.action = trade.action;
  next.id = trade.id;
  next.ref = trade.ref;
  next.alias = trade.alias;
  next.correction = trade.correction;
  next.whole_row = trade.whole_row;
  if (!row.multiplier) next.multiplier = trade.multiplier;
  return next;
}

}  // namespace

TradeView::TradeView() = default;

TradeView borrow(const Trade& trade) {
  TradeView view;
  copy_fields(trade, view);
  return view;
}

Trade to_trade(Seq seq, const TradeView& view, const NameTable& columns) {
  Trade trade{.seq = seq};
  copy_fields(view, trade);
  trade.trade_date = view.stated_date();
  for_each_attribute(view.attributes, [&](AttributeColumn column, std::string_view value) {
    trade.attributes.emplace(columns[column], value);
  });
  return trade;
}

TradeView amended(const TradeView& trade, const TradeView& edit, std::string& attributes) {
  if (edit.whole_row) return replaced(trade, edit);
  TradeView next = trade;
  if (!edit.correction) {
    replace_if_given(next.time, edit.time);
    // A date that the source gave outlasts a change of time; one that came from the time follows it.
    if (edit.trade_date && (!edit.date_implied || trade.date_implied)) {
      next.date_implied = edit.date_implied || (trade.date_implied && edit.trade_date == trade.trade_date);
      next.trade_date = edit.trade_date;
    }
  }
  replace_if_given(next.account, edit.account);
  replace_if_given(next.symbol, edit.symbol);
  replace_if_given(next.currency, edit.currency);
  replace_if_given(next.side, edit.side);
  replace_if_given(next.quantity, edit.quantity);
  replace_if_given(next.price, edit.price);
  replace_if_given(next.fee, edit.fee);
  replace_if_given(next.multiplier, edit.multiplier);
  replace_if_given(next.effect, edit.effect);
  replace_if_given(next.lot, edit.lot);
  replace_if_given(next.order, edit.order);
  replace_if_given(next.ratio, edit.ratio);
  // Only a carried lot that is still whole can be edited, and it stays whole.
  if (next.original_quantity) next.original_quantity = next.quantity;
  if (!edit.attributes.empty()) {
    attributes = merge_attributes(trade.attributes, edit.attributes);
    next.attributes = attributes;
  }
  return next;
}

}  // namespace deltamatch
