#pragma once

#include <simdjson.h>

#include <deque>
#include <string>
#include <vector>

namespace deltamatch {

/// One object's keys and values, as a header and a row of cells. Of Debezium's envelope, they are those of
/// the row inside, and `__op`.
class ObjectReader {
 public:
  /// `text` is followed by `TextBuffer::kPadding` readable bytes. Throws a `RowError`. The results are valid
  /// until the next call.
  void read(std::string_view text);

  std::vector<std::string_view> keys;
  /// With an empty one more.
  std::vector<std::string_view> cells;

 private:
  void read_members(std::string_view text);
  [[nodiscard]] std::string_view member(std::string_view key) const;
  void open_envelope();
  void apply_schema(std::string_view schema);

  simdjson::ondemand::parser parser_;
  simdjson::dom::parser schema_parser_;
  std::deque<std::string> decoded_;
};

}  // namespace deltamatch
