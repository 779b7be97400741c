#include <absl/functional/function_ref.h>

#include "system/threads.hpp"
#include "tables/table_parts.hpp"
#include "tables/table_text.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kRowsPerPiece = 2048;
/// A part with more rows than this is not held whole: it is written as it is made, when its turn comes.
constexpr std::size_t kMostRowsHeld = 100'000;
constexpr std::size_t kFlushBytes = std::size_t{1} << 18;

struct alignas(64) Piece {
  std::size_t first = 0;
  std::size_t end = 0;
  std::size_t rows = 0;
  TextBuffer text;
};

/// Hands `take` each of up to `limit` rows from `start`, as `RowWriter` writes them after `lead`. Returns
/// where the next one is, if there is one.
std::optional<TablePlace> visit_rows(const TableParts& table, TableFormat format, std::string_view lead,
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
  for (at = {start.part}; at.part < table.count && !next; at = {at.part + 1}) {
    table.write(at.part, writer, row_done);
    row_done();
  }
  return next;
}

}  // namespace

const std::vector<std::string>& Table::columns() const {
  return parts_->columns;
}

std::optional<TablePlace> Table::write_page(TableFormat format, Output& output, TablePlace start,
                                            std::uint64_t limit) const {
  TableText document(format, columns(), output);
  const auto next =
      visit_rows(*parts_, format, ",\n", start, limit, [&](std::string_view row) { document.add(row); });
  document.finish();
  return next;
}

void Table::for_each_row(const std::function<void(std::span<const std::string_view>)>& visit) const {
  std::vector<std::string_view> cells;
  visit_rows(*parts_, kRawCells, "", {}, UINT64_MAX, [&](std::string_view text) {
    for (cells.clear(); !text.empty(); text.remove_prefix(cells.back().size() + 1))
      cells.push_back(text.substr(0, text.find(kRawCellEnd)));
    visit(cells);
  });
}

void Table::for_each_object(const std::function<void(std::string_view)>& visit) const {
  visit_rows(*parts_, TableFormat::kJson, "", {}, UINT64_MAX, visit);
}

void Table::write(TableFormat format, Output& output, unsigned threads) const {
  if (format == TableFormat::kWorkbook) return write_workbook(*this, "deltamatch", output);
  const TableParts& table = *parts_;
  threads = thread_count(threads);
  TableText document(format, table.columns, output);
  std::vector<Piece> pieces(Pipeline::slots_for(threads));
  std::size_t next = 0;
  const auto make = [&](Piece& piece, const std::function<void()>& row_done) {
    RowWriter writer(format, table.columns, piece.text);
    for (std::size_t part = piece.first; part < piece.end; ++part) table.write(part, writer, row_done);
  };
  const auto flush = [&](Piece& piece) {
    document.add(piece.text.view());
    piece.text.truncate(0);
  };
  const Pipeline stages{[&](std::size_t slot) {
                          Piece& piece = pieces[slot];
                          piece.first = next;
                          for (piece.rows = 0; next < table.count && piece.rows < kRowsPerPiece; ++next)
                            piece.rows += table.size_of(next);
                          piece.end = next;
                          return piece.first < piece.end;
                        },
                        [&](std::size_t slot) {
                          if (pieces[slot].rows <= kMostRowsHeld) make(pieces[slot], [] {});
                        },
                        [&](std::size_t slot) {
                          Piece& piece = pieces[slot];
                          if (piece.rows > kMostRowsHeld) {
                            make(piece, [&] {
                              if (piece.text.size() >= kFlushBytes) flush(piece);
                            });
                          }
                          flush(piece);
                        }};
  stages.run(threads);
  document.finish();
}

Table warnings_table(std::vector<Warning> warnings) {
  return row_for_each(std::move(warnings), {"kind", "id", "account", "symbol", "source", "message"},
                      [](const Warning& warning, RowWriter& out) {
                        out.word(to_string(warning.kind));
                        for (const auto* cell : {&warning.id, &warning.account, &warning.symbol})
                          out.text(*cell);
                        out.text(source_of(warning));
                        out.text(warning.message);
                        out.end_row();
                      });
}

Table rejects_table(const std::vector<Reject>& rejects) {
  return row_for_each(std::span(rejects), {"file", "line", "column", "value", "reason", "text"},
                      [](const Reject& reject, RowWriter& out) {
                        write_reject(reject, out);
                        out.end_row();
                      });
}

}  // namespace deltamatch
