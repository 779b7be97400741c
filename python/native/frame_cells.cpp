#include "python/native/frame_cells.hpp"

#include <algorithm>

namespace deltamatch::bindings {
namespace {

std::size_t fee_cell_of(const Layout& layout) {
  return layout.fee.empty() ? layout.names.size() : layout.fee[0].amount;
}

std::ptrdiff_t fields_in(const Layout& layout, std::size_t column) {
  return std::ranges::count(layout.cells, column) +
         std::ranges::count(layout.fee, column, &Layout::FeePart::amount);
}

}  // namespace

FrameCells::FrameCells(const Frame& frame, const Frame::Run& run, const Layout& layout, DecimalMark mark,
                       bool is_typed)
    : layout_(layout),
      size_(run.size),
      stride_(layout.names.size() + 1),
      is_typed_(is_typed),
      cells_(kRows * stride_),
      rooms_(std::make_unique_for_overwrite<CellRoom[]>(kRows * stride_)) {
  for (auto* figures : {&quantities_, &prices_, &fees_, &times_}) figures->fill(FrameColumn::kAbsent);
  for (std::size_t at = 0; at < layout.names.size(); ++at) {
    columns_.push_back(frame.column(run, at));
    // A time with no zone goes by its text, since the clocks may have skipped or repeated it.
    const bool is_instant = at == layout.cell(Field::kTime) && frame.type(at).zone;
    const bool is_figure =
        at == layout.cell(Field::kQuantity) || at == layout.cell(Field::kPrice) || at == fee_cell_of(layout);
    const bool has_one_use =
        fields_in(layout, at) + std::ranges::count(layout.attributes, at, &Layout::Attribute::cell) == 1;
    has_typed_time_ = has_typed_time_ || is_instant;
    (is_typed && (is_instant || is_figure) && has_one_use ? put_off_ : eager_).push_back(at);
    if (mark == DecimalMark::kComma && frame.type(at).is_number() && fields_in(layout, at) > 0)
      with_comma_.push_back(at);
  }
}

void FrameCells::fill(std::size_t first) {
  first_ = first;
  const std::size_t count = std::min(kRows, size_ - first);
  for (const std::size_t at : eager_)
    columns_[at].texts(first, rooms_of(at).first(count), at != layout_.cell(Field::kTime), &cells_[at],
                       stride_);
  for (const std::size_t at : with_comma_) {
    for (std::size_t row = 0; row < count; ++row) {
      if (const std::size_t point = cells_[row * stride_ + at].find('.'); point != std::string_view::npos)
        rooms_of(at)[row][point] = ',';
    }
  }
  if (is_typed_) fill_typed(count);
}

void FrameCells::fill_typed(std::size_t count) {
  const auto fill_figures = [&](std::size_t at, std::span<std::int64_t> figures) {
    if (at < columns_.size()) columns_[at].nanos(first_, figures.first(count));
  };
  fill_figures(layout_.cell(Field::kQuantity), quantities_);
  fill_figures(layout_.cell(Field::kPrice), prices_);
  fill_figures(fee_cell_of(layout_), fees_);
  if (!has_typed_time_) return;
  const std::size_t at = layout_.cell(Field::kTime);
  columns_[at].times(first_, std::span(times_).first(count));
  for (std::size_t row = 0; row < count; ++row) {
    // The decoder would take the text that an earlier row left here.
    if (times_[row] == FrameColumn::kAbsent)
      cells_[row * stride_ + at] = columns_[at].text(first_ + row, rooms_of(at)[row]);
  }
}

std::span<std::string_view> FrameCells::cells() {
  const std::span<std::string_view> row(&cells_[at_ * stride_], stride_);
  for (const std::size_t at : put_off_) row[at] = columns_[at].text(first_ + at_, rooms_of(at)[at_]);
  return row;
}

}  // namespace deltamatch::bindings
