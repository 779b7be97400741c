#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "python/native/frame_column.hpp"

namespace deltamatch::bindings {

/// All the batches of an Arrow stream. Their memory stays the producer's, so nothing is copied.
class Frame {
 public:
  /// Rows that lie in one batch.
  struct Run {
    const ArrowArray* batch;
    std::size_t first, size;
    /// Of its first row in the whole frame, from 0.
    std::size_t number;
  };
  /// Few enough to stay in one core's cache from reading to booking.
  static constexpr std::size_t kRowsPerRun = 2048;

  /// Takes `source` over. `between_batches` may throw to give up. Faults are `InputError`s.
  Frame(ArrowArrayStream& source, const std::function<void()>& between_batches);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const ColumnType& type(std::size_t column) const { return types_[column]; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  /// Its rows count from the start of `run`.
  [[nodiscard]] FrameColumn column(const Run& run, std::size_t column) const {
    return {types_[column], *run.batch->children[column],
            static_cast<std::size_t>(run.batch->offset) + run.first};
  }
  /// The row with this number, as a line of CSV without its end.
  [[nodiscard]] std::string text_of(std::size_t number) const;

 private:
  ArrowOwned<ArrowArrayStream> stream_;
  std::deque<ArrowOwned<ArrowArray>> batches_;
  std::vector<std::string> names_;
  std::vector<ColumnType> types_;
  std::vector<Run> runs_;
  std::size_t size_ = 0;
};

/// In quotes if it needs them.
std::string as_csv_cell(std::string_view text);

}  // namespace deltamatch::bindings
