#pragma once

#include <array>
#include <span>
#include <string_view>

#include "deltamatch/trade.hpp"
#include "python/native/column_type.hpp"

namespace deltamatch::bindings {

/// Where a value that is not text is written out.
using CellRoom = std::array<char, 96>;

/// Some rows of an Arrow array, as the cells that a file would have.
class FrameColumn {
 public:
  /// What `nanos` and `times` give for an empty cell.
  static constexpr std::int64_t kAbsent = INT64_MIN;

  FrameColumn(const ColumnType& type, const ArrowArray& array, std::size_t first)
      : type_(type), array_(array), first_(first) {}

  /// Trimmed, and empty for a null or a NaN. A float is its shortest decimal text, and a time with a zone is
  /// in UTC.
  [[nodiscard]] std::string_view text(std::size_t row, CellRoom& room) const;
  /// The same, for a column that may be meant for its date: a time is in its own zone, and a bare midnight is
  /// a date.
  [[nodiscard]] std::string_view local_text(std::size_t row, CellRoom& room) const;
  /// `text` for each of `rooms`, from the row `first`, into every `stride`th cell. It is `local_text` if
  /// `is_local`.
  void texts(std::size_t first, std::span<CellRoom> rooms, bool is_local, std::string_view* cells,
             std::size_t stride) const;

  /// The numbers that `text` shows, in units of 10^-9. One is negative if it is below zero or does not fit.
  void nanos(std::size_t first, std::span<std::int64_t> out) const;
  /// Of a column of timestamps, in nanoseconds. One is `kAbsent` if it is out of range too.
  void times(std::size_t first, std::span<std::int64_t> out) const;

 private:
  [[nodiscard]] std::string_view cell(std::size_t row, CellRoom& room, bool is_local) const;

  const ColumnType& type_;
  const ArrowArray& array_;
  std::size_t first_;
};

}  // namespace deltamatch::bindings
