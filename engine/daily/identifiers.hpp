#pragma once

#include <absl/hash/hash.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/rows/trade_view.hpp"

namespace deltamatch {

/// The fields that tell apart trades with one id, as bits of a mask.
enum Identifier : unsigned { kAccount = 1, kSymbol = 2, kDate = 4, kOrder = 8, kTime = 16 };

/// The values of some identifiers; the others are blank, so two sets under one mask compare with `==`.
struct Identifiers {
  unsigned mask = 0;
  std::string_view account, symbol, order;
  std::optional<Date> date;
  std::optional<Time> time;

  Identifiers(const TradeView& row, unsigned wanted) : mask(wanted) {
    if ((mask & kAccount) != 0) account = row.account;
    if ((mask & kSymbol) != 0) symbol = row.symbol;
    if ((mask & kOrder) != 0) order = row.order;
    if ((mask & kDate) != 0) date = row.trade_date;
    if ((mask & kTime) != 0) time = row.time;
  }

  [[nodiscard]] std::size_t hash() const {
    return absl::HashOf(mask, account, symbol, order, date.value_or(Date()).time_since_epoch().count(),
                        time.value_or(Time()).time_since_epoch().count());
  }

  friend bool operator==(const Identifiers&, const Identifiers&) = default;
};

/// The identifiers that an edit has values for.
inline unsigned given_identifiers(const TradeView& edit) {
  return (edit.account.empty() ? 0U : kAccount) | (edit.symbol.empty() ? 0U : kSymbol) |
         (edit.trade_date ? kDate : 0U) | (edit.order.empty() ? 0U : kOrder);
}

/// The identifiers in which a trade must agree with an edit. An ordinary amendment may be changing any of
/// them.
inline unsigned required_identifiers(const TradeView& edit) {
  const unsigned stated = given_identifiers(edit) & ~(edit.date_implied ? kDate : 0U);
  if (edit.action == Action::kCancel) return stated & (kAccount | kSymbol | kDate);
  return edit.correction ? stated & (kSymbol | kDate) : 0;
}

}  // namespace deltamatch
