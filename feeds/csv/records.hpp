#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace deltamatch {

/// Splits a CSV record that has quotes in it.
///
/// A stray quote must cost one row and not the rest of the file. So a record goes on past its line only if
/// that line has an odd number of quotes, and the longer record is well formed and has the header's number
/// of cells. Otherwise it is that line alone.
class QuotedRecord {
 public:
  enum class Outcome : std::uint8_t {
    kRead,
    kBadQuote,
    /// The text ended inside quotes, and more text might close them.
    kNeedsMore
  };

  /// `width` is the header's number of cells; 0 takes any.
  QuotedRecord(char delimiter, std::size_t width) : delimiter_(delimiter), width_(width) {}

  /// Reads the record at the start of `text`.
  Outcome read(std::string_view text, bool more_may_follow);

  /// With its line end.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Unquoted but not trimmed. Valid until the next `read`.
  std::vector<std::string_view> cells;

 private:
  Outcome split(std::string_view text);
  bool take_quoted(std::string_view text, std::size_t& at);

  char delimiter_;
  std::size_t width_;
  std::size_t size_ = 0;
  std::deque<std::string> unescaped_;
};

}  // namespace deltamatch
