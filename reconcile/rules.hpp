#pragma once

#include "deltamatch/breaks.hpp"
#include "engine/rows/row.hpp"

/// What the rules make of a row's book and date.
namespace deltamatch {

/// The book as both sides are to know it.
inline BookKey common_book(const Rules& rules, BookKey key) {
  if (const auto alias = rules.accounts.find(key.account); alias != rules.accounts.end())
    key.account = alias->second;
  if (const auto alias = rules.symbols.find(key.symbol); alias != rules.symbols.end())
    key.symbol = alias->second;
  return key;
}

/// Without the columns that do not count.
inline BookKey compared_book(const Rules& rules, const BookKey& book) {
  return {rules.has_account ? book.account : "", book.symbol, rules.has_currency ? book.currency : ""};
}

/// Accounts share one statement date if the statements do not tell them apart.
inline std::string_view statement_account(const Rules& rules, std::string_view common_account) {
  return rules.has_account ? common_account : "";
}

/// Whether rows of different dates can pair.
inline bool spans_dates(const Rules& rules) {
  return rules.days.count() > 0 || !rules.has_date;
}

inline bool is_exact(const Rules& rules) {
  return rules.days.count() == 0 && rules.quantity.around(1) == 0 && rules.price.around(1) == 0;
}

inline bool allows_dates(const Rules& rules, std::int64_t ours, std::int64_t theirs) {
  return !rules.has_date || std::abs(ours - theirs) <= rules.days.count();
}

}  // namespace deltamatch
