#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "deltamatch/table.hpp"
#include "values/digits.hpp"
#include "values/packing.hpp"
#include "values/text_buffer.hpp"

namespace deltamatch {

/// Cells as they are, each followed by a byte that UTF-8 never has.
constexpr auto kRawCells = static_cast<TableFormat>(0xFF);
constexpr char kRawCellEnd = '\xFF';

/// Writes rows of one table, a cell at a time. Rows are written in pieces, on several threads, so what goes
/// around and between them is left to `TableText`.
class RowWriter {
 public:
  /// Parts the cells of an aligned table until their widths are known.
  static constexpr char kCellEnd = '\x1F';

  /// `lead` comes before each JSON object.
  RowWriter(TableFormat format, const std::vector<std::string>& columns, TextBuffer& out,
            std::string_view lead = ",\n");

  void text(std::string_view value) { is_plain(value) ? word(value) : escaped(value); }
  /// Whether every format writes it as it is.
  static bool is_plain(std::string_view value);
  /// Text of ours, which needs no escape.
  void word(std::string_view value) {
    if (json_ && value.empty()) [[unlikely]]
      return end(std::copy_n("null", 4, begin(4)));
    char* at = begin_quoted(value.size());
    put_raw(at, value);
    end_quoted(at);
  }
  /// A figure or a time that was written before. It is copied whole, with no branch on its size.
  struct Digits {
    void end_at(const char* end) { size = static_cast<std::size_t>(end - bytes.data()); }
    std::array<char, kMaxDigitsText> bytes;
    std::size_t size;
  };
  void word(const Digits& value) {
    char* at = begin_quoted(kMaxDigitsText);
    std::memcpy(at, value.bytes.data(), kMaxDigitsText);
    end_quoted(at + value.size);
  }
  void count(std::uint64_t value);
  void absent() { word(std::string_view()); }

  void decimal(Decimal value) { end_quoted(write_decimal(begin_quoted(kMaxDigitsText), value)); }
  void time(Time value) { end_quoted(times_.write(begin_quoted(kMaxDigitsText), value)); }
  void date(Date value) { end_quoted(write_date(begin_quoted(kMaxDigitsText), value)); }

  void decimal(const std::optional<Decimal>& value) { value ? decimal(*value) : absent(); }
  void time(const std::optional<Time>& value) { value ? time(*value) : absent(); }
  void date(const std::optional<Date>& value) { value ? date(*value) : absent(); }

  /// Calls `write` for the first row of a run, and repeats its bytes in the rest. For a row's first cells.
  struct Repeated {
    std::string bytes;
    std::size_t cells = 0;
  };
  template <class Write>
  void repeat(Repeated& start, Write write) {
    if (start.cells == 0) {
      const std::size_t from = out_.size();
      write();
      start = {std::string(out_.view().substr(from)), column_};
    } else {
      char* at = out_.room(start.bytes.size());
      put_raw(at, start.bytes);
      out_.advance_to(at);
      column_ = start.cells;
    }
  }

  void end_row();

 private:
  /// Room for a cell of `size` bytes, after its key.
  char* begin(std::size_t size) {
    if (json_) [[unlikely]]
      write_key();
    return out_.room(size + 3);
  }
  void end(char* at) {
    *at = cell_end_;
    out_.advance_to(at + 1);
    ++column_;
  }
  char* begin_quoted(std::size_t size) {
    char* at = begin(size);
    *at = '"';
    return at + static_cast<int>(json_);
  }
  void end_quoted(char* at) {
    *at = '"';
    end(at + static_cast<int>(json_));
  }
  void write_key();
  void escaped(std::string_view value);

  TableFormat format_;
  bool json_;
  char cell_end_;
  std::vector<std::string> keys_;
  TextBuffer& out_;
  std::size_t column_ = 0;
  TimeWriter times_;
};

}  // namespace deltamatch
