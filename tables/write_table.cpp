#include "tables/write_table.hpp"

#include "tables/table_text.hpp"
#include "system/threads.hpp"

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

}  // namespace

void write_table(const Table& table, TableFormat format, Output& output, unsigned threads) {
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
                          for (piece.rows = 0; next < table.parts && piece.rows < kRowsPerPiece; ++next)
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

}  // namespace deltamatch
