#pragma once

#include <optional>

#include "tables/table.hpp"

namespace deltamatch {

/// Where a row is in a table.
struct TablePlace {
  std::size_t part = 0;
  std::size_t row = 0;
};

/// Hands `take` each of up to `limit` rows from `start`, as `RowWriter` writes them after `lead`. Returns
/// where the next one is, if there is one.
std::optional<TablePlace> write_page(const Table& table, TableFormat format, std::string_view lead,
                                     TablePlace start, std::uint64_t limit,
                                     absl::FunctionRef<void(std::string_view)> take);

}  // namespace deltamatch
