#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "engine/rows/trade_view.hpp"

namespace deltamatch {

/// The longest line, message or row that is taken.
constexpr std::size_t kMaxRowBytes = std::size_t{1} << 20;

/// Years that nanoseconds since 1970 can hold whole.
constexpr Date kFirstDate = std::chrono::year(1678) / 1 / 1;
constexpr Date kLastDate = std::chrono::year(2261) / 12 / 31;

constexpr bool is_in_range(Date date) {
  return date >= kFirstDate && date <= kLastDate;
}
constexpr bool is_in_range(Time time) {
  return time >= kFirstDate && time < kLastDate + std::chrono::days(1);
}

/// Why a row cannot be booked.
struct Fault {
  std::string column;
  std::string value;
  std::string reason;
};

constexpr std::string_view kDefaultAccount = "default";

/// Fills the defaults that depend on no other row.
inline void fill_defaults(TradeView& trade) {
  const bool complete = trade.action == Action::kNew || (trade.action == Action::kAmend && trade.whole_row);
  if (complete && trade.account.empty()) trade.account = kDefaultAccount;
  if (!trade.lot.empty() && trade.effect == Effect::kNone) trade.effect = Effect::kClose;
  if (trade.original_quantity && trade.effect == Effect::kNone) trade.effect = Effect::kOpen;
  if (trade.time && !trade.trade_date) {
    trade.trade_date = std::chrono::floor<std::chrono::days>(*trade.time);
    trade.date_implied = true;
  }
}

/// What is wrong with the row taken alone. `read_event` says the rest of an event.
std::optional<Fault> validate(const TradeView& trade);

}  // namespace deltamatch
