#pragma once

#include "deltamatch/table.hpp"
#include "reconcile/breaks.hpp"
#include "tables/row_writer.hpp"

/// The tables of a store's reconciliation.
namespace deltamatch {

/// A store's breaks also have a `seq` and an `age`.
std::vector<std::string> break_columns(bool in_store);
void write_break(const Break& found, bool in_store, RowWriter& out);

/// Those that pass `filter`.
Table stored_breaks_table(std::vector<Break> breaks, const Filter& filter);
/// A store's breaks that are not yet due, or its positions' breaks.
Table awaiting_table(std::vector<Break> awaiting, const Filter& filter);
Table position_breaks_table(std::vector<Break>&& breaks, const Filter& filter);

/// A table of few rows, each of which is given as its cells' text.
struct TextTable {
  /// A column whose name ends in `#` holds counts, and one with `=` figures; that mark is not shown.
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows{};

  [[nodiscard]] Table to_table() &&;
};

}  // namespace deltamatch
