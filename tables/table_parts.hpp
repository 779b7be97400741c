#pragma once

#include "deltamatch/table.hpp"
#include "tables/row_writer.hpp"

namespace deltamatch {

using RowDone = std::function<void()>;

/// What is behind a `Table`: parts that can be written on separate threads.
struct TableParts {
  std::vector<std::string> columns;
  std::size_t count = 0;
  /// About how many rows a part has.
  std::function<std::size_t(std::size_t part)> size_of;
  /// Calls `row_done` after each row of a part that may be large.
  std::function<void(std::size_t part, RowWriter& out, const RowDone& row_done)> write;
};

inline Table to_table(TableParts parts) {
  return Table(std::make_shared<const TableParts>(std::move(parts)));
}

/// A row for each of `items`, which are a span that it borrows or a vector that it keeps.
template <class Items, class Write>
Table row_for_each(Items items, std::vector<std::string> columns, Write write) {
  const std::size_t count = items.size();
  return to_table(
      {std::move(columns), count, [](std::size_t /*part*/) { return 1; },
       [items = std::move(items), write = std::move(write)](
           std::size_t part, RowWriter& out, const RowDone& /*row_done*/) { write(items[part], out); }});
}

inline void write_reject(const Reject& reject, RowWriter& out) {
  out.text(reject.file);
  out.count(reject.line);
  for (const auto* cell : {&reject.column, &reject.value, &reject.reason, &reject.text}) out.text(*cell);
}

}  // namespace deltamatch
