#include "engine/rows/trade_view.hpp"

#include "values/text.hpp"

namespace deltamatch {
namespace {

template <class From, class To>
void copy_fields(const From& from, To& to) {
  for_each_column([&]<class Column>(Column column) {
    if constexpr (Column::kIsPublic && std::is_same_v<typename Column::Value, std::string_view>) {
      column.in(to) = trim(column.in(from));
    } else if constexpr (Column::kIsPublic) {
      column.in(to) = column.in(from);
    }
  });
}

TradeView replaced(const TradeView& trade, const TradeView& row) {
  TradeView next = row;
  next.action = trade.action;
  next.id = trade.id;
  next.ref = trade.ref;
  next.alias = trade.alias;
  next.correction = trade.correction;
  next.whole_row = trade.whole_row;
  next.from_format_1 = trade.from_format_1;
  if (!row.multiplier) next.multiplier = trade.multiplier;
  return next;
}

}  // namespace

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
    if (edit.time) next.time = edit.time;
    // A date that the source gave outlasts a change of time; one that came from the time follows it.
    if (edit.trade_date && (!edit.date_implied || trade.date_implied)) {
      next.date_implied = edit.date_implied || (trade.date_implied && edit.trade_date == trade.trade_date);
      next.trade_date = edit.trade_date;
    }
  }
  for_each_column<column::kAmended>([&](auto column) {
    if (is_given(column.in(edit))) column.in(next) = column.in(edit);
  });
  // What was doubted is now the user's word.
  if (edit.quantity || edit.price || edit.multiplier) next.remarks = {};
  // Only a carried lot that is still whole can be edited, and it stays whole.
  if (next.original_quantity) next.original_quantity = next.quantity;
  if (!edit.attributes.empty()) {
    attributes = merge_attributes(trade.attributes, edit.attributes);
    next.attributes = attributes;
  }
  return next;
}

}  // namespace deltamatch
