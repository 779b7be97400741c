#pragma once

#include <array>
#include <cstring>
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
  /// What `nanos` gives for an empty cell.
  static constexpr std::int64_t kAbsent = INT64_MIN;

  FrameColumn(const ColumnType& type, const ArrowArray& array, std::size_t first)
      : type_(type), array_(array), first_(static_cast<std::size_t>(array.offset) + first) {}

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

  /// The number that `text` shows, in units of 10^-9; negative if it is below zero or does not fit.
  [[nodiscard]] std::int64_t nanos(std::size_t row) const;
  /// Of a column of timestamps. Nothing for a null, or one that is out of range.
  [[nodiscard]] std::optional<Time> time(std::size_t row) const;

 private:
  [[nodiscard]] bool bit(std::size_t buffer, std::size_t row) const {
    return (static_cast<const std::uint8_t*>(array_.buffers[buffer])[(first_ + row) / 8] >>
                (first_ + row) % 8 &
            1) != 0;
  }
  [[nodiscard]] bool is_null(std::size_t row) const {
    return type_.kind == ColumnType::Kind::kNull ||
           (array_.null_count != 0 && array_.buffers[0] != nullptr && !bit(0, row));
  }
  [[nodiscard]] const char* bytes_of(std::size_t row) const {
    return static_cast<const char*>(array_.buffers[1]) + (first_ + row) * type_.width;
  }
  /// Arrow does not promise that a buffer is aligned.
  template <class Value>
  [[nodiscard]] Value value(std::size_t row) const {
    Value read;
    std::memcpy(&read, bytes_of(row), sizeof read);
    return read;
  }
  [[nodiscard]] std::int64_t integer(std::size_t row) const;
  [[nodiscard]] std::string_view stored_text(std::size_t row) const;
  [[nodiscard]] std::string_view written(std::size_t row, CellRoom& room, bool is_local) const;
  [[nodiscard]] std::string_view cell(std::size_t row, CellRoom& room, bool is_local) const;

  const ColumnType& type_;
  const ArrowArray& array_;
  std::size_t first_;
};

}  // namespace deltamatch::bindings
