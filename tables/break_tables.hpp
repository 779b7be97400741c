#pragma once

#include "reconcile/breaks.hpp"
#include "tables/table.hpp"

/// The tables of a reconciliation. Each borrows its rows.
namespace deltamatch {

/// A store's breaks also have a `seq` and an `age`.
std::vector<std::string> break_columns(bool in_store);
void write_break(const Finding& found, bool in_store, RowWriter& out);

Table breaks_table(const std::vector<Finding>& breaks, bool in_store);
Table pairs_table(const std::vector<Finding>& pairs);
/// `standing` has the `seq` of those that no edit has reopened.
Table resolutions_table(const std::vector<Resolution>& resolutions, absl::flat_hash_set<Seq> standing);

void keep_only(const Filter& filter, std::vector<Finding>& breaks);

}  // namespace deltamatch
