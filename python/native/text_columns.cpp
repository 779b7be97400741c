#include "python/native/answers.hpp"
#include "python/native/column_builders.hpp"

namespace deltamatch::bindings {

ArrowTable text_columns(const Table& table, const Interruption& interruption) {
  ArrowTable arrow;
  for (const std::string& name : table.columns()) arrow.fields.push_back({name, "u"});
  const auto memory = std::make_shared<TextArena>();
  std::vector<TextCells> columns(arrow.fields.size());
  std::size_t rows = 0;
  const auto end_chunk = [&] {
    interruption.check();
    arrow.chunks.push_back({.rows = std::exchange(rows, 0), .memory = memory});
    for (TextCells& column : columns) arrow.chunks.back().columns.push_back(column.take(*memory));
  };
  table.for_each_row([&](std::span<const std::string_view> cells) {
    for (std::size_t at = 0; at < columns.size(); ++at) columns[at].add(cells[at]);
    if (++rows == kRowsPerChunk) end_chunk();
  });
  if (rows > 0) end_chunk();
  return arrow;
}

}  // namespace deltamatch::bindings
