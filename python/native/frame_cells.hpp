#pragma once

#include <vector>

#include "feeds/row_decoder.hpp"
#include "python/native/frame.hpp"

namespace deltamatch::bindings {

/// One run of a frame, as the rows of cells that a `RowDecoder` takes. It is filled a column at a time, for a
/// few rows at a time. For one thread.
class FrameCells {
 public:
  /// If `is_typed`, the figures and the time have no text until `cells` is asked for.
  FrameCells(const Frame& frame, const Frame::Run& run, const Layout& layout, DecimalMark mark,
             bool is_typed);

  /// Rows are visited in order, from 0.
  void move_to(std::size_t row) {
    at_ = row % kRows;
    if (at_ == 0) fill(row);
  }
  /// For `RowDecoder::decode_typed`.
  [[nodiscard]] const std::string_view* text_cells() const { return &cells_[at_ * stride_]; }
  [[nodiscard]] TypedCells typed() const {
    const bool has_time = times_[at_] != FrameColumn::kAbsent;
    return {quantities_[at_], prices_[at_], fees_[at_], fees_[at_] != FrameColumn::kAbsent,
            has_time ? std::optional(time_from(times_[at_])) : std::nullopt};
  }
  /// All as text, ending in the layout's empty cell.
  std::span<std::string_view> cells();

 private:
  static constexpr std::size_t kRows = 64;

  void fill(std::size_t first);
  void fill_typed(std::size_t count);
  [[nodiscard]] std::span<CellRoom> rooms_of(std::size_t column) const {
    return {&rooms_[column * kRows], kRows};
  }

  const Layout& layout_;
  std::size_t size_, stride_;
  bool is_typed_;
  bool has_typed_time_ = false;
  std::vector<FrameColumn> columns_;
  /// The columns whose text is made for every row, those whose text is put off, and those that need a decimal
  /// comma.
  std::vector<std::size_t> eager_, put_off_, with_comma_;
  std::vector<std::string_view> cells_;
  std::unique_ptr<CellRoom[]> rooms_;
  std::array<std::int64_t, kRows> quantities_{}, prices_{}, fees_{}, times_{};
  std::size_t first_ = 0, at_ = 0;
};

}  // namespace deltamatch::bindings
