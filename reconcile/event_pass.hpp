#pragma once

#include "engine/core.hpp"
#include "reconcile/finding.hpp"

/// Events are compared before trades: with the other side's events by what they state, and else as the legs
/// that they make.
namespace deltamatch {

/// One side's event, as it stands after that side's edits.
struct EventRow {
  EventRow(const Core& core, Slot state, const Rules& rules, bool is_theirs);

  /// Whether it ends lots: an expiry, an exercise or an assignment.
  [[nodiscard]] bool ends_lots() const { return row.action == Action::kExpire || is_delivery(row.action); }
  /// Whether its lots say something that its row does not.
  [[nodiscard]] bool needs_lots() const { return !theirs && (ends_lots() || row.account.empty()); }
  /// Asks our books, which have matched and hold their history from its time on, what it did in each.
  void find_reach(const Core& ours, const Rules& rules);

  /// In the spelling that the sides share.
  Trade row;
  bool theirs;
  struct Delivery {
    std::string underlying;
    bool is_call;
    Decimal strike, units_per_contract;
  };
  std::optional<Delivery> delivery;
  /// A book in which it acted, and there the trade that would have ended the same lots.
  struct Reach {
    std::string account, currency;
    Side side;
    Decimal quantity;
    friend bool operator==(const Reach&, const Reach&) = default;
  };
  std::vector<Reach> reached;
  /// Counting those of other counterparties, which `reached` may have dropped.
  bool reached_several = false;
};

/// The prices at which plain rows may stand for its legs, each with its symbol.
std::vector<std::pair<std::string, Decimal>> leg_prices(const EventRow& event);

struct EventOutcome {
  std::vector<Finding> findings;
  std::vector<Pair> pairs;
  /// Plain rows that were taken for legs, and so take no part in the other passes.
  std::vector<const Fill*> claimed;
};

/// `plain_rows` gives both sides' trades of a symbol at one of the `leg_prices`.
EventOutcome pair_events(std::vector<const EventRow*> events, const Rules& rules,
                         const Counterparty* counterparty,
                         absl::FunctionRef<Fills(const std::string& symbol, Decimal price)> plain_rows);

/// Our books under a symbol as the sides share it.
std::vector<KeyId> books_of_symbol(const Core& ours, std::string_view symbol, const Rules& rules);
/// Signed, in a book as it is compared. An empty account or currency is all of them.
Decimal position_in(const Core& ours, const BookKey& book, const Rules& rules);

}  // namespace deltamatch
