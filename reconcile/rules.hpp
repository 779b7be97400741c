#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "values/arithmetic.hpp"
#include "engine/rows/row.hpp"

namespace deltamatch {

/// How far their figure may be from ours, inclusive: the larger of an amount, and a fraction of ours.
struct Tolerance {
  Decimal absolute{};
  Decimal relative{};

  [[nodiscard]] Decimal around(Decimal ours) const {
    return relative == 0 ? absolute : std::max(absolute, scale(abs(ours), relative, 1));
  }
  [[nodiscard]] bool allows(Decimal ours, Decimal theirs) const {
    return ours == theirs || abs(ours - theirs) <= around(ours);
  }
};

/// docs/reconciliation.md describes them.
struct Rules {
  using Aliases = std::map<std::string, std::string, std::less<>>;

  Tolerance quantity, price;
  Tolerance fee{Decimal("0.01")};
  Tolerance average{0, Decimal("0.0005")};
  Decimal cash = 1;
  std::int64_t days = 0;
  /// Nanoseconds; negative for no limit.
  std::int64_t time = -1;

  bool by_id = true;
  bool has_account = true;
  bool has_currency = true;
  bool has_date = true;
  /// Rows outside these trade dates take no part.
  std::int64_t first_date = std::numeric_limits<std::int32_t>::min();
  std::int64_t last_date = std::numeric_limits<std::int32_t>::max();
  Aliases accounts, symbols;

  /// The book as both sides are to know it.
  [[nodiscard]] BookKey common(BookKey key) const {
    if (const auto alias = accounts.find(key.account); alias != accounts.end()) key.account = alias->second;
    if (const auto alias = symbols.find(key.symbol); alias != symbols.end()) key.symbol = alias->second;
    return key;
  }
  [[nodiscard]] BookKey in_key(const BookKey& book) const {
    return {has_account ? book.account : "", book.symbol, has_currency ? book.currency : ""};
  }
  /// Accounts share one statement date if the statements do not tell them apart.
  [[nodiscard]] std::string_view statement_account(std::string_view common_account) const {
    return has_account ? common_account : "";
  }
  /// Whether rows of different dates can pair.
  [[nodiscard]] bool spans_dates() const { return days > 0 || !has_date; }
  [[nodiscard]] bool allows_dates(std::int64_t ours, std::int64_t theirs) const {
    return !has_date || std::abs(ours - theirs) <= days;
  }
};

}  // namespace deltamatch
