#pragma once

#include "feeds/statements/positions.hpp"
#include "reconcile/reconcile.hpp"

/// The two sides of a reconciliation of files.
namespace deltamatch {

/// What a file with no column for dates gives its rows, unless a date is named.
constexpr Date kNoDate = std::chrono::year(1900) / 1 / 1;

/// Leaves out of the key each column that a side's trades all lack. Returns their names.
std::vector<std::string> leave_out_lacking(const Core& side, Rules& rules);

/// Our signed quantity in each book, closing legs that found nothing included. The engine has matched.
Holdings holdings_of(const Core& ours);

/// The books whose quantities differ, as breaks. `agreed` counts the others.
std::vector<Finding> compare_holdings(const Holdings& ours, const Holdings& theirs, Rules rules,
                                      std::size_t& agreed);

}  // namespace deltamatch
