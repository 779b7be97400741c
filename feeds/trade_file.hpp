#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "deltamatch/bytes.hpp"
#include "deltamatch/rows.hpp"
#include "feeds/block.hpp"
#include "feeds/csv/excerpt.hpp"
#include "feeds/file_doubts.hpp"
#include "feeds/profile.hpp"

namespace deltamatch {

/// What is behind a `RowReader`, whose header has the rules.
class TradeFile {
 public:
  using Extent = RowReader::Extent;

  /// Its arguments must outlive it. This and `next` throw `InputError`s that do not name the file.
  TradeFile(std::string name, ByteSource& bytes, const Reading& reading, const Settings& settings,
            Extent extent = Extent::kWhole);

  /// False at the end, which in a growing file is only for now. `stop`, if ahead, is the end of a record.
  bool next(Block& block, std::uint64_t stop = 0);
  void parse(Block& block) const;
  /// Gives the rows their lines in the file, and ids where they have none.
  void finish(Block& block);
  /// The other blocks that were read ahead with the last.
  std::deque<Block> take_held() { return std::exchange(held_, {}); }

  void stop_growing() { extent_ = Extent::kWhole; }
  /// Whether whole lines wait for a quote or a bracket to be closed; and the end of that wait.
  [[nodiscard]] bool is_held_up() const { return unread_.find('\n', unread_from_) != std::string::npos; }
  void take_lines_held() { taken_end_ = offset_ + unread_.rfind('\n') + 1 - unread_from_; }
  [[nodiscard]] std::size_t preamble_size() const { return format_ ? format_->preamble.size : 0; }
  /// How much of the text, unpacked and in UTF-8, has gone into blocks.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

  [[nodiscard]] std::uint32_t title_lines() const { return format_ ? format_->preamble.titles : 0; }
  [[nodiscard]] std::vector<std::string> notes() const {
    return format_ ? format_->notes : std::vector<std::string>();
  }
  [[nodiscard]] Format::Description describe() const;

 private:
  void read_start(std::size_t size);
  /// Leaves no format if it `may_choose` and the file may have several tables, or rows to join.
  void open(const Reading& reading, const Settings& settings, bool may_choose);
  void open_text_file(const Reading& reading, const Settings& settings);
  void open_tables(const Reading& reading, const Settings& settings);
  void open_workbook(const Reading& reading, const Settings& settings);
  void open_excerpt(Excerpt excerpt, const Reading& reading, const Settings& settings);
  /// Reads ahead for as long as the file may be newest first.
  void hold_if_reversed();
  /// Turns the lines of a block of the excerpt into those that the user sees.
  void place_in_sheet(Block& block);
  bool cut_block(Block& block, std::uint64_t stop);
  void fill(TextBuffer& text, std::size_t size);
  /// Cuts `text` to `kept` bytes; the rest is read again.
  void put_back(TextBuffer& text, std::size_t kept);
  void skip_overlong_line(Block& block);

  std::string name_;
  Extent extent_;
  std::uint64_t offset_ = 0;
  std::uint64_t taken_end_ = 0;
  std::unique_ptr<ByteSource> text_;
  /// Null for a file with nothing in it.
  std::unique_ptr<Format> format_;
  /// Set if what is read is not the file's own text. Its text has moved to `unread_`.
  std::optional<Excerpt> excerpt_;
  bool is_workbook_ = false;
  /// Read, and not yet in a block.
  std::string unread_;
  std::size_t unread_from_ = 0;
  bool source_ended_ = false;
  bool ended_ = false;
  bool returns_end_lines_ = false;
  char last_visible_ = 0;
  std::uint32_t next_line_ = 1;
  Batch::Occurrences occurrences_;
  FileDoubts doubts_;
  std::deque<Block> held_;
};

}  // namespace deltamatch
