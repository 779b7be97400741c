#pragma once

#include <array>
#include <string>
#include <vector>

#include "reconcile/fill.hpp"

namespace deltamatch {

/// A break or a pair, as a row of its table.
struct Finding {
  static constexpr std::array<std::string_view, 15> kColumns{
      "kind",       "fields",     "account",         "symbol",       "currency",
      "side",       "trade_date", "ours_ids",        "theirs_ids",   "ours_quantity",
      "ours_price", "ours_fee",   "theirs_quantity", "theirs_price", "theirs_fee"};
  static constexpr std::size_t kKind = 0, kAccount = 2, kSymbol = 3, kFirstFigure = 9;

  Finding() = default;
  explicit Finding(const Outcome& outcome);

  /// A pair's `kind` is its pass.
  std::array<std::string, kColumns.size()> cells;
  /// The `seq` of each side's rows.
  std::vector<Seq> ours, theirs;
  std::int64_t date = 0;
  Place first;
  /// Days from its trade date to that of its account's latest statement.
  std::int64_t age = 0;
  /// Of a pair, theirs less ours.
  Decimal quantity_difference, price_difference, cash_difference, fee_difference;

  /// A break's key in a store: no row is in two.
  [[nodiscard]] Seq seq() const { return first.seq; }
  [[nodiscard]] bool is_tolerated() const {
    return quantity_difference != 0 || price_difference != 0 || fee_difference != 0;
  }
  friend bool operator==(const Finding&, const Finding&) = default;
};

/// By key, ours first.
void sort_findings(std::vector<Finding>& findings);

/// An insert has no `before` and a delete no `after`.
struct BreakChange {
  std::optional<Finding> before, after;
};

/// By `seq`.
std::vector<BreakChange> changes_between(const std::vector<Finding>& before,
                                         const std::vector<Finding>& after);

/// A person's decision that some rows need no more attention. It stands until one of them is edited.
struct Resolution {
  Seq seq = 0;
  std::int64_t time = 0;
  bool is_pair = false;
  std::string reason;
  /// The `seq` of each, on either side.
  std::vector<Seq> rows;
  std::string ours_ids, theirs_ids;
};

}  // namespace deltamatch
