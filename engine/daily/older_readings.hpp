#pragma once

#include <optional>

#include "deltamatch/tables.hpp"
#include "engine/daily/ledger.hpp"

/// People load overlapping files, so a store may hold a row as an older reader booked it. The row as it is
/// read now is then a duplicate, and a warning gives the edit that brings the store up to date.
namespace deltamatch {

class OlderReadings {
 public:
  OlderReadings(Ledger& ledger, std::vector<Warning>& warnings) : ledger_(ledger), warnings_(warnings) {}

  /// Whether the store has this row as its remarks say that older readers read it.
  bool holds_as_read_earlier(const Row& row);
  /// Older readers took some amendments for new trades.
  bool holds_edit_as_trade(const TradeView& edit, const Row& row);
  /// Whether this exercise or assignment stands as a trade at the strike, which has its id, and as a row that
  /// ends the option, which has its alias.
  bool holds_delivery_as_rows(const Row& row);
  /// Whether `trade`, which has this expiry's id, is the same close, booked as a trade or without its cash.
  bool holds_expiry_as(const Row& row, Slot trade);
  /// For a plain duplicate of `trade`, which may have been booked before OCC symbols were understood.
  void check_option_terms(const Row& row, Slot trade);

 private:
  bool names_trade(std::string_view id, const TradeView& holding);
  /// The trade of this account and day that has this id and symbol, unless it is cancelled.
  std::optional<Slot> standing_trade(std::string_view id, std::string_view symbol, TradeView like);
  [[nodiscard]] std::string edit_of(Slot trade, std::string_view action) const;
  void warn(const Row& row, std::string_view cause, const std::string& edit);

  Ledger& ledger_;
  std::vector<Warning>& warnings_;
};

}  // namespace deltamatch
