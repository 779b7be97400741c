#pragma once

#include <simdjson.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace deltamatch {

/// One object's keys and values, as a header and a row of cells. Of Debezium's envelope, they are those of
/// the row inside, and `__op`.
class ObjectReader {
 public:
  static constexpr std::string_view kOperation = "__op";

  /// What Kafka Connect's schema says of a column.
  struct Type {
    std::string_view name;
    std::optional<int> scale;
  };

  /// `text` is followed by `TextBuffer::kPadding` readable bytes. Throws a `RowError`. The results are valid
  /// until the next call.
  void read(std::string_view text);

  [[nodiscard]] std::string_view member(std::string_view key) const;
  void set(std::string_view key, std::string value);
  /// Whether a cell, as it was read, was a JSON string.
  [[nodiscard]] bool is_text(std::string_view cell) const;
  [[nodiscard]] bool has_schema() const { return !types_.empty(); }
  [[nodiscard]] Type type_of(std::string_view key) const;
  /// Kafka's marker that a deleted key can be forgotten. It has no keys.
  [[nodiscard]] bool is_tombstone() const { return is_tombstone_; }

  std::vector<std::string_view> keys;
  /// With an empty one more.
  std::vector<std::string_view> cells;

 private:
  void read_members(std::string_view text);
  void open_envelope();
  void read_schema(std::string_view schema);

  simdjson::ondemand::parser parser_;
  simdjson::dom::parser schema_parser_;
  std::deque<std::string> decoded_;
  std::string_view row_;
  std::vector<std::pair<std::string_view, Type>> types_;
  bool is_tombstone_ = false;
};

}  // namespace deltamatch
