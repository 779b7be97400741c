#include "tables/table_page.hpp"

namespace deltamatch {

std::optional<TablePlace> write_page(const Table& table, TableFormat format, std::string_view lead,
                                     TablePlace start, std::uint64_t limit,
                                     absl::FunctionRef<void(std::string_view)> take) {
  TextBuffer text;
  RowWriter writer(format, table.columns, text, lead);
  std::optional<TablePlace> next;
  TablePlace at;
  const RowDone row_done = [&] {
    if (text.size() == 0) return;
    if (!next && (at.part > start.part || at.row >= start.row))
      limit-- == 0 ? void(next = at) : take(text.view());
    text.truncate(0);
    ++at.row;
  };
  for (at = {start.part}; at.part < table.parts && !next; at = {at.part + 1}) {
    table.write(at.part, writer, row_done);
    row_done();
  }
  return next;
}

}  // namespace deltamatch
