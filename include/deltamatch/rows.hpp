#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "deltamatch/bytes.hpp"
#include "deltamatch/reading.hpp"
#include "deltamatch/tables.hpp"

namespace deltamatch {

struct Block;
class TradeFile;

/// A run of one source's rows, read and checked but not yet booked. Reading into one again reuses its memory.
class Rows {
 public:
  Rows();
  Rows(Rows&& other) noexcept;
  Rows& operator=(Rows&& other) noexcept;
  ~Rows();

  /// Those that could be read.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::vector<Trade> trades() const;
  /// What routing and pacing need of one of them, without copying it.
  struct Outline {
    std::string_view account;
    std::optional<Time> time;
    bool is_edit;
    std::uint64_t line;
  };
  [[nodiscard]] Outline outline(std::size_t row) const;
  [[nodiscard]] const std::string& source() const;
  /// The row that was read on this line, as the source had it.
  [[nodiscard]] std::string text_on(std::uint64_t line) const;

  /// Those that could not be read, and by reason those that are no trades.
  [[nodiscard]] std::vector<Reject>& rejects();
  [[nodiscard]] const std::map<std::string, std::uint64_t, std::less<>>& skipped() const;
  /// Of rows that are not booked, and on a source's last run, of the source as a whole.
  [[nodiscard]] std::vector<Warning>& warnings();
  /// How many had a fee in another currency, which stays out of P&L.
  [[nodiscard]] std::uint64_t foreign_fees() const;
  [[nodiscard]] std::size_t text_size() const;
  /// Whether the source ends after these in the middle of something.
  [[nodiscard]] bool is_cut_short() const;

  /// For a source that has only a fault to report.
  void clear(std::string_view source);
  void reject(std::uint32_t line, std::string_view text, std::string_view reason);

 private:
  friend Block& block_of(Rows& rows);
  std::unique_ptr<Block> block_;
};

/// Trades in any format, from a file or a buffer. Where its runs end depends only on the bytes, so no result
/// depends on threads or on a pipe's timing. Faults are `InputError`s that do not name the source.
class RowReader {
 public:
  enum class Extent : std::uint8_t {
    /// If all its rows are new and run newest first, they are handed out last first.
    kFile,
    /// A stream or a request, which is taken in the order given.
    kWhole,
    /// A copy of a file that was being written, so a last row with no line end may be half of one.
    kCopy,
    /// More may be appended, so a last record that has no end yet is left for later.
    kGrowing
  };

  /// Its arguments must outlive it. `settings` give the multipliers that a FIX fee may need.
  RowReader(std::string name, ByteSource& bytes, const Reading& reading, const Settings& settings,
            Extent extent = Extent::kWhole);
  ~RowReader();

  /// False at the end, which in a growing file is only for now. `stop`, if ahead, is the end of a record.
  bool read(Rows& rows, std::uint64_t stop = 0);
  /// `read` in three steps: the first and last in order and one at a time, `parse` on any number of threads.
  bool next(Rows& rows);
  void parse(Rows& rows) const;
  void finish(Rows& rows);
  /// If `first` was read ahead with others, and so has no `offset` of its own: all of them. Else nothing.
  std::vector<Rows> take_read_ahead(Rows& first);

  /// How much of the text, unpacked and in UTF-8, has been read; and how much came before the first row.
  [[nodiscard]] std::uint64_t offset() const;
  [[nodiscard]] std::size_t preamble_size() const;
  [[nodiscard]] std::uint32_t title_lines() const;
  /// What was assumed about the source, for a person to check.
  [[nodiscard]] std::vector<std::string> notes() const;

  /// For a growing file: whether whole lines wait for a quote or a bracket to be closed, and the end of that
  /// wait.
  [[nodiscard]] bool is_held_up() const;
  void take_lines_held();
  void stop_growing();

 private:
  std::unique_ptr<TradeFile> file_;
};

}  // namespace deltamatch
