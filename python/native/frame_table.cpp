#include "python/native/frame_table.hpp"

#include "tables/table_parts.hpp"

namespace deltamatch::bindings {

Table table_of(const Frame& frame, const Interruption& interruption) {
  const auto write_run = [&frame, &interruption](std::size_t part, RowWriter& out, const RowDone& row_done) {
    interruption.check();
    const Frame::Run& run = frame.runs()[part];
    CellRoom room;
    for (std::size_t row = 0; row < run.size; ++row) {
      for (std::size_t at = 0; at < frame.names().size(); ++at)
        out.text(frame.column(run, at).local_text(row, room));
      out.end_row();
      row_done();
    }
  };
  return to_table({frame.names(), frame.runs().size(),
                   [&frame](std::size_t part) { return frame.runs()[part].size; }, write_run});
}

}  // namespace deltamatch::bindings
