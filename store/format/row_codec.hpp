#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/history/saved.hpp"
#include "values/codec.hpp"

/// A block of rows as named, typed columns: `rows` in docs/format.md. A column lists only the rows at which
/// its value changes, so one that no row gives takes no room.
namespace deltamatch {

/// All that a block says of a row.
struct StoredRow {
  TradeView fields;
  std::string_view source;
  /// Less its `seq`, which a file's lines rise with.
  std::int64_t line = 0;
  /// Of a decision on an edit: its trade's `seq`, and the version from which it counts.
  std::int64_t trade = 0, since = 0;
};

/// The schema's, the attributes, and the rest of a `StoredRow`.
constexpr std::size_t kStoredColumns = kColumnCount<> - kColumnCount<column::kPassing> + 5;

class RowEncoder {
 public:
  /// The row's text must last until `finish`.
  void add(const SavedRow& saved);
  [[nodiscard]] std::size_t size() const { return count_; }
  /// Writes the rows added, and starts again.
  void finish(Encoder& out);

 private:
  /// Written through a pointer: this runs for every row of a load.
  struct Column {
    std::vector<char> bytes;
    char* end = nullptr;
    /// The row after that of its last entry.
    std::size_t next_row = 0;
    std::int64_t walked_to = 0;
  };
  void make_room(Column& column, std::size_t size);

  Column seqs_;
  std::array<Column, kStoredColumns> columns_;
  std::size_t count_ = 0;
  Seq last_seq_ = 0;
  StoredRow last_;
  bool was_extended_ = false;
};

/// Reads a block of either format. The rows borrow from the decoder's bytes, and from `tails`.
void decode_rows(Decoder& in, std::vector<SavedRow>& rows, std::string& tails);

}  // namespace deltamatch
