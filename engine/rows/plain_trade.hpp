#pragma once

#include <optional>

#include "engine/rows/row.hpp"

namespace deltamatch {

/// A new trade with only the everyday fields. Its figures are in units of 10^-9.
struct PlainTrade {
  std::string_view id;
  BookKey key;
  std::string_view order, attributes;
  Time time;
  Date date;
  std::int64_t quantity, price, fee;
  Side side;
  Effect effect;
  bool date_implied, has_fee;
};

inline std::optional<PlainTrade> as_plain(const Row& row, const BookKey& key) {
  if (row.action != Action::kNew || !row.has_date || row.has_multiplier || row.wide) return std::nullopt;
  PlainTrade trade{.id = row.id(),
                   .key = key,
                   .order = {},
                   .attributes = {},
                   .time = time_from(row.time),
                   .date = date_from(row.date),
                   .quantity = row.quantity,
                   .price = row.price,
                   .fee = row.fee,
                   .side = row.side,
                   .effect = row.effect,
                   .date_implied = row.date_implied,
                   .has_fee = row.has_fee};
  if (!row.extended) return trade;
  const TradeView full = unpack(row, key);
  std::size_t rare = 0;
  for_each_column<column::kRare>([&](auto column) { rare += is_given(column.in(full)) ? 1 : 0; });
  if (rare > (full.order.empty() ? 0 : 1)) return std::nullopt;
  trade.order = full.order;
  trade.attributes = full.attributes;
  return trade;
}

inline TradeView view_of(const PlainTrade& plain) {
  TradeView trade;
  trade.id = plain.id;
  trade.account = plain.key.account;
  trade.symbol = plain.key.symbol;
  trade.currency = plain.key.currency;
  trade.order = plain.order;
  trade.attributes = plain.attributes;
  trade.time = plain.time;
  trade.trade_date = plain.date;
  trade.quantity = widen<9>(plain.quantity);
  trade.price = widen<9>(plain.price);
  if (plain.has_fee) trade.fee = widen<9>(plain.fee);
  trade.side = plain.side;
  trade.effect = plain.effect;
  trade.date_implied = plain.date_implied;
  return trade;
}

}  // namespace deltamatch
