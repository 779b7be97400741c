#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/rows/schema.hpp"

namespace deltamatch {

/// How the readers of format 1 read a row, in each field where that differs. Their id is the row's own,
/// unless it is given here or was derived from the content.
struct EarlierReading {
  std::string_view id, account, symbol;
  /// They derived an id, though the row now has one.
  bool lacked_id = false;
  std::optional<Time> time;
  std::optional<Decimal> quantity, price, fee;
  /// They left the row with no currency, or with this one.
  bool lacked_currency = false;
  std::string_view currency;
  /// Only the symbol's spelling is new, so a book that they made under theirs goes on.
  bool keeps_spelling = false;
  /// They made one trade of the source's row, which the other fields describe, and this is a second.
  bool lacked_this_part = false;
  bool other_side = false;

  /// `row` as they had it.
  [[nodiscard]] TradeView of(TradeView row) const;
  friend bool operator==(const EarlierReading&, const EarlierReading&) = default;
};

/// What a row says that it is worth, in its own currency.
struct StatedAmount {
  std::optional<Decimal> size;
  /// What rounding could account for: in each price, in the quantity, and in the amount itself.
  std::optional<Decimal> price_slack, quantity_slack, slack;
  /// With neither, it may be either.
  bool includes_fee = false, excludes_fee = false;
};

/// What a reader tells the engine about a row, beyond its columns. It is kept with the row as one text.
struct Remarks {
  /// Any text gives some result, which borrows from it.
  static Remarks unpack(std::string_view text);
  /// Empty if there is nothing to say.
  [[nodiscard]] std::string pack() const;
  /// Whether the `warnings` table may have something to say of the row.
  [[nodiscard]] bool may_warn() const { return !assumption.empty() || amount.size || is_reported_lot; }

  /// An `assumed` warning.
  std::string_view assumption;
  /// Given only if it did not fit the row.
  StatedAmount amount;
  EarlierReading earlier;
  /// It came through a broker's profile, which may have read its fee or multiplier differently in format 1.
  bool is_of_broker = false;
  /// The currency was only a sign or a code in a cell; and the file has others.
  bool currency_implied = false, among_currencies = false;
  /// Its `lot` is its own name, unless a known trade has that.
  bool may_open_lot = false;
  /// It stands for fills that the file does not have.
  bool is_reported_lot = false;
  /// Its price is never paid, which counts when it is converted to another currency.
  bool is_future = false;
};

}  // namespace deltamatch
