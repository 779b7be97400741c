#pragma once

#include <deque>
#include <map>

#include "feeds/brokers/brokers.hpp"
#include "feeds/csv/header.hpp"
#include "feeds/file_doubts.hpp"
#include "feeds/rewrite.hpp"
#include "python/native/frame.hpp"
#include "python/native/interruption.hpp"

namespace deltamatch::bindings {

/// A frame's rows as blocks, by the rules for a CSV file with the same cells. A row's line is its number,
/// from 1.
class FrameReader {
 public:
  enum class Extent : std::uint8_t {
    kWhole,
    /// Some rows of a larger table. Nothing is learned from them, so that each is read alike in whichever
    /// part it is.
    kPart
  };

  /// Its arguments must outlive it, and the frame must have a row. Throws an `InputError` that does not name
  /// the frame.
  FrameReader(std::string name, const Frame& frame, const Reading& reading, const Settings& settings,
              Extent extent, const Interruption& interruption);

  /// As a `RowReader`'s: `next` and `finish` in order and one at a time, `parse` on any number of threads.
  bool next(Block& block);
  void parse(Block& block) const;
  void finish(Block& block);

  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  bool next_run(Block& block);
  /// Calls `visit(cells)` for each row until it gives false.
  template <class Visit>
  void for_each_row(Visit visit) const;
  Conventions learn_conventions() const;
  void plan_rewrites(const Broker& broker, Extent extent);

  std::string name_;
  const Frame& frame_;
  const Interruption& interruption_;
  CsvHeader header_;
  const Layout& layout_;
  Source source_;
  std::vector<std::string> notes_;
  /// One for each row, or none.
  std::vector<Rewrite> rewrites_;
  std::size_t next_run_ = 0;
  std::deque<Block> held_;
  Batch::Occurrences occurrences_;
  FileDoubts doubts_;
};

}  // namespace deltamatch::bindings
