#pragma once

#include <absl/container/flat_hash_set.h>

#include "reconcile/breaks.hpp"
#include "tables/row_writer.hpp"

/// The tables of a store's reconciliation.
namespace deltamatch {

/// A store's breaks also have a `seq` and an `age`.
std::vector<std::string> break_columns(bool in_store);
void write_break(const Break& found, bool in_store, RowWriter& out);

/// Those that pass `filter`.
Table stored_breaks_table(std::vector<Break> breaks, const Filter& filter);
/// `standing` has the `seq` of those that no edit has reopened.
Table resolutions_table(std::vector<Resolution> resolutions, absl::flat_hash_set<Seq> standing);

}  // namespace deltamatch
