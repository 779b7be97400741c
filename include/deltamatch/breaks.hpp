#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "deltamatch/trade.hpp"

/// What a reconciliation goes by, and what it finds. docs/reconciliation.md has the rules.
namespace deltamatch {

/// How far their figure may be from ours, inclusive: the larger of an amount, and a fraction of ours.
struct Tolerance {
  Decimal absolute{};
  /// At most 1.
  Decimal relative{};

  [[nodiscard]] Decimal around(Decimal ours) const;
  [[nodiscard]] bool allows(Decimal ours, Decimal theirs) const {
    return ours == theirs || (ours < theirs ? theirs - ours : ours - theirs) <= around(ours);
  }
};

struct Rules {
  using Aliases = std::map<std::string, std::string, std::less<>>;

  Tolerance quantity{}, price{};
  Tolerance fee{Decimal("0.01")};
  /// Between the average prices of a group, and between their cash values.
  Tolerance average{0, Decimal("0.0005")};
  Decimal cash = 1;
  /// How far trade dates and times may differ. A negative `time` is no limit.
  std::chrono::days days{0};
  std::chrono::nanoseconds time{-1};

  /// Which columns count.
  bool by_id = true;
  bool has_account = true;
  bool has_currency = true;
  bool has_date = true;
  /// Rows outside these trade dates take no part.
  Date first_date{std::chrono::days(INT32_MIN)};
  Date last_date{std::chrono::days(INT32_MAX)};
  Aliases accounts{}, symbols{};
};

/// A broker or a custodian, whose statements are compared with some of our accounts.
struct Counterparty {
  std::string name;
  /// As we name them. Each may be a shell pattern.
  std::vector<std::string> accounts{};
  Rules rules{};

  /// `account` is as either side spells it.
  [[nodiscard]] bool has(std::string_view account) const;
};

/// Rows of the two sides that were compared, or of one side alone.
struct Comparison {
  /// One side's rows as one: their total quantity and fee, and their average price.
  struct Leg {
    std::vector<Seq> rows;
    std::vector<std::string> ids;
    std::optional<Decimal> quantity, price, fee;
    friend bool operator==(const Leg&, const Leg&) = default;
  };

  std::string account, symbol, currency;
  /// A position has neither of these two.
  Side side = Side::kNone;
  std::optional<Date> trade_date;
  Leg ours, theirs;
  /// Of its first row, ours if it has any. In a store, `seq` is its key.
  Time time;
  Seq seq = 0;
  friend bool operator==(const Comparison&, const Comparison&) = default;
};

struct Break : Comparison {
  enum class Kind : std::uint8_t { kMismatch, kOnlyOurs, kOnlyTheirs };
  enum class Field : std::uint8_t {
    kAccount,
    kCurrency,
    kSide,
    kTradeDate,
    kTime,
    kQuantity,
    kPrice,
    kFee,
    kMultiplier,
    kTerms,
    kCost,
    kLots
  };
  enum class Cause : std::uint8_t {
    kNone,
    kDuplicate,
    kWrongAccount,
    kWrongSymbol,
    kWrongSide,
    kWrongDate,
    kPriceScale,
    kFeeInPrice,
    kFee,
    kMissingFill,
    kMissedSplit,
    kMissedExpiry,
    kMissedAssignment
  };

  Kind kind = Kind::kMismatch;
  /// In which a mismatch differs beyond tolerance.
  std::vector<Field> fields;
  /// In a store: days from its trade date to its account's latest statement.
  std::int64_t age = 0;

  /// Given only where the evidence fits exactly, with the rows that would put our side right, and those as
  /// text.
  Cause cause = Cause::kNone;
  std::vector<Trade> fixes{};
  std::string fix{};
  /// Of the event, if it is about one.
  Action action = Action::kNew;
  /// In a store: the latest of each.
  std::string note{}, assignee{};

  /// Of a position: each side's cost, where they give one; the open trade breaks in its book; and how much of
  /// their quantity less ours those leave unexplained.
  std::optional<Decimal> ours_cost{}, theirs_cost{};
  std::vector<std::string> explained_by{};
  std::optional<Decimal> unexplained_quantity{};
  friend bool operator==(const Break&, const Break&) = default;
};

enum class Pass : std::uint8_t { kNone, kId, kOneToOne, kManyToOne, kManyToMany, kNearMiss };

struct Pair : Comparison {
  Pass pass = Pass::kNone;
  /// What was tolerated, as theirs less ours.
  Decimal quantity_difference, price_difference, cash_difference, fee_difference;

  [[nodiscard]] bool is_tolerated() const {
    return quantity_difference != 0 || price_difference != 0 || fee_difference != 0;
  }
};

/// What one side holds in one book.
struct HeldPosition {
  struct Lot {
    Decimal quantity;
    std::optional<Decimal> cost;
  };
  /// Signed.
  Decimal quantity{};
  /// Without fees, and ours also with them, since brokers give either.
  std::optional<Decimal> cost{}, cost_with_fees{};
  /// By the day acquired; empty if they are not known.
  std::map<Date, Lot> lots{};
};
/// By account, symbol and currency.
using HeldPositions = std::map<std::array<std::string, 3>, HeldPosition>;

/// The word that the tables use.
std::string_view to_string(Break::Cause cause);
std::string_view to_string(Break::Kind kind);
std::string_view to_string(Break::Field field);
std::string_view to_string(Pass pass);

}  // namespace deltamatch
