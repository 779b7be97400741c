#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <span>

#include "reconcile/rules.hpp"

namespace deltamatch {

/// One side's trade, as it stands after that side's edits. It borrows its text.
struct Fill {
  Fill() = default;
  Fill(const Row& row, const BookKey& common_book, bool is_theirs);

  Decimal quantity, price, fee, multiplier;
  std::int64_t time = 0;
  Seq seq = 0;
  std::int64_t date = 0;
  const BookKey* book = nullptr;
  std::string_view id, order;
  Side side = Side::kNone;
  bool theirs = false;
  bool has_fee = false;
  /// A side that does not know a contract's size has 1 for it.
  bool states_multiplier = false;
  /// A carried lot may pair, but is never a break.
  bool carried = false;

  [[nodiscard]] Place place() const { return {time, seq}; }
  /// An id that a reader derived says nothing about the other side.
  [[nodiscard]] bool has_source_id() const;
  /// Whether it is the same but for its id.
  [[nodiscard]] bool is_twin_of(const Fill& other) const {
    return std::tie(time, date, *book, side, quantity, price, fee, order) ==
           std::tie(other.time, other.date, *other.book, other.side, other.quantity, other.price, other.fee,
                    other.order);
  }
  [[nodiscard]] bool shares_order_with(const Fill& other) const {
    return !order.empty() &&
           std::tie(order, date, *book, side) == std::tie(other.order, other.date, *other.book, other.side);
  }
};

using Fills = std::span<const Fill* const>;

/// Rows that were paired, or one that found no partner. Each side's are in time order.
struct Outcome {
  Pass pass = Pass::kNone;
  Fills ours, theirs;
  /// A bit for each `Break::Field`.
  unsigned differs = 0;

  /// Whether its rows are without a sure partner.
  [[nodiscard]] bool is_loose() const {
    return pass == Pass::kNone || (pass == Pass::kNearMiss && differs != 0);
  }
  [[nodiscard]] bool is_break() const { return pass == Pass::kNone || differs != 0; }
};

using TakeOutcome = absl::FunctionRef<void(const Outcome&)>;

/// Some fills as one: their total quantity and fee, and their average price. Nothing if a total is out of
/// range.
std::optional<Fill> sum_of(Fills fills);

}  // namespace deltamatch
