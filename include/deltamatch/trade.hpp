#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "deltamatch/decimal.hpp"

namespace deltamatch {

/// A row's place in the Daily Table, from 1. The last one given is the table's version.
using Seq = std::uint64_t;
using Time = std::chrono::sys_time<std::chrono::nanoseconds>;
using Date = std::chrono::sys_days;

/// Quantities, prices, fees and multipliers are below this in size.
constexpr Decimal kFigureLimit = 1'000'000'000'000'000;

/// Those from `kSplit` on are **events**. What only an event gives, such as `to_account`, is among its
/// attributes: docs/events.md has each.
enum class Action : std::uint8_t {
  kNew,
  kAmend,
  kCancel,
  kSplit,
  kExpire,
  kTransfer,
  kConvert,
  kSpinoff,
  kExercise,
  kAssign,
  kCashInLieu
};
enum class Side : std::uint8_t { kNone, kBuy, kSell };

/// With `kNone` a trade closes what it can and opens a lot with the rest.
enum class Effect : std::uint8_t { kNone, kOpen, kClose };

/// A split gives `new_shares` for every `old_shares`.
struct Ratio {
  Decimal new_shares;
  Decimal old_shares;
  friend bool operator==(const Ratio&, const Ratio&) = default;
};

/// The row structure of both tables: a trade, an event, or an edit to either. Empty text means that
/// the field is not given. docs/matching.md has each field's rules and default.
struct Trade {
  /// Given by the engine, and ignored on input.
  Seq seq = 0;
  Action action = Action::kNew;
  std::string id{};
  /// On an edit: the trade's id, or an earlier amendment's. If empty, `id` names the trade.
  std::string ref{};
  std::optional<Time> time{};
  std::optional<Date> trade_date{};
  std::string account{};
  std::string symbol{};
  std::string currency{};
  Side side = Side::kNone;
  std::optional<Decimal> quantity{};
  std::optional<Decimal> price{};
  std::optional<Decimal> fee{};
  std::optional<Decimal> multiplier{};
  Effect effect = Effect::kNone;
  /// The id of the opening trade to close.
  std::string lot{};
  std::string order{};
  std::optional<Ratio> ratio{};
  /// Set on every unmatched row. On input it marks a lot carried over from an earlier run.
  std::optional<Decimal> original_quantity{};
  std::map<std::string, std::string> attributes{};

  /// A second name that an edit's `ref` may use.
  std::string alias{};
  /// A future or an option, which is rejected unless its multiplier is known.
  bool derivative = false;
  /// An amendment as FIX means it: its symbol and date must fit the trade, which keeps its time.
  bool correction = false;
  /// A database's change row: an amendment replaces every field, and a new row revives a cancelled trade.
  bool whole_row = false;
  /// What a reader noticed about the row, such as an amount that does not fit. Pass it on as it is.
  std::string remarks{};

  friend bool operator==(const Trade&, const Trade&) = default;
};

/// The word that files and tables use; empty for `kNone`.
std::string_view to_string(Action action);
std::string_view to_string(Side side);
std::string_view to_string(Effect effect);

/// RFC 3339 in UTC, with 0, 3, 6 or 9 decimal places.
std::string to_string(Time time);
std::string to_string(Date date);

}  // namespace deltamatch
