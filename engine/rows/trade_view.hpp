#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "deltamatch/trade.hpp"
#include "engine/rows/attributes.hpp"

namespace deltamatch {

constexpr bool is_edit(Action action) {
  return action == Action::kAmend || action == Action::kCancel;
}

/// A `Trade` that borrows its text.
struct TradeView {
  /// Not defaulted here, or g++ clears all 400 bytes with a string instruction that takes longer than a row's
  /// parse.
  TradeView();

  Action action = Action::kNew;
  Side side = Side::kNone;
  Effect effect = Effect::kNone;
  bool derivative = false;
  bool correction = false;
  bool whole_row = false;
  /// The date was worked out from the time, so it is weaker evidence than one that the source gave.
  bool date_implied = false;
  std::optional<Time> time;
  std::optional<Date> trade_date;
  std::string_view id, ref, account, symbol, currency, lot, order, alias;
  std::string_view attributes;
  std::optional<Decimal> quantity, price, fee, multiplier, original_quantity;
  std::optional<Ratio> ratio;

  /// The name by which an edit looks for its trade.
  [[nodiscard]] std::string_view target() const { return ref.empty() ? id : ref; }
  [[nodiscard]] bool has_own_id() const { return !id.empty() && id != target(); }

  /// An edit that gave only a time did not claim its trade's date, and tables must not say that it did.
  [[nodiscard]] std::optional<Date> stated_date() const {
    return is_edit(action) && date_implied ? std::nullopt : trade_date;
  }

  friend bool operator==(const TradeView&, const TradeView&) = default;
};

/// Trimmed, and without its attributes, which must be packed.
TradeView borrow(const Trade& trade);

Trade to_trade(Seq seq, const TradeView& view, const NameTable& columns);

/// The trade after an amendment. The result borrows from both, and from `attributes`.
TradeView amended(const TradeView& trade, const TradeView& edit, std::string& attributes);

}  // namespace deltamatch
