#pragma once

#include "feeds/brokers/broker_row.hpp"

/// A broker shows an exercise or an assignment as a row that ends the option and a trade at the strike.
namespace deltamatch {

struct OptionTerms {
  /// From an OCC symbol, `ABC 20MAR26 20 P`, `ABC 03/20/2026 20.00 P` or `-ABC260320P20`.
  static std::optional<OptionTerms> named(std::string_view name);

  std::string underlying;
  bool is_call = false;
  Decimal strike;
};

/// Both rows have an `alone`.
struct EndedOption {
  BrokerRow* row;
  std::optional<OptionTerms> terms;
  /// An exercise or an assignment.
  Action action;
  /// Whether the broker shows the premium as P&L, and not in the delivery's price.
  bool realizes_premium = false;
  /// Whether the broker says if the delivery opens or closes, and it is not only inferred from a word.
  bool states_effect = false;
};
struct PossibleDelivery {
  BrokerRow* row;
  /// Whether the broker calls it one. Then its symbol need not be the option's root.
  bool is_marked;
};

/// Makes each delivery an event, under its own id and with the option row's as its alias, and skips that row.
/// Options with no delivery stay undecided.
void pair_deliveries(std::span<const EndedOption> options, std::span<const PossibleDelivery> trades);

/// Makes the row an expiry of its quantity, for `amount` in all.
void settle_in_cash(BrokerRow& row, Decimal amount, Decimal multiplier);

/// Rejects an exercise or an assignment for which the file has neither a delivery nor cash.
void ask_for_delivery(const EndedOption& option);

/// The row's own, or the usual one.
Decimal contract_size(const BrokerRow& option);

}  // namespace deltamatch
