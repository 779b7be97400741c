#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace deltamatch {

struct FixField {
  int tag;
  std::string_view value;
};

/// The value of the first field with this tag; empty if there is none.
inline std::string_view value_of(std::span<const FixField> fields, int tag) {
  for (const FixField& field : fields) {
    if (field.tag == tag) return field.value;
  }
  return {};
}

/// The entries of a repeating group, each of which starts with `first_tag`. The last runs on to the end.
std::vector<std::span<const FixField>> entries_of(std::span<const FixField> fields, int first_tag);

/// Where the next message starts, at or after `from`; `npos` if none does.
std::size_t find_fix_message(std::string_view text, std::size_t from);

/// One message, split into its fields, whichever separator its log uses.
class FixMessage {
 public:
  /// Reads the message at the start of `line`, and returns its size. The body length and checksum are not
  /// checked: logs that were masked or re-delimited no longer agree with them.
  std::size_t read(std::string_view line);

  /// The fields of a wrapped message are those of the report inside.
  [[nodiscard]] std::span<const FixField> fields() const { return fields_; }
  /// As `value_of` its fields, without a search.
  [[nodiscard]] std::string_view value(int tag) const {
    if (static_cast<std::size_t>(tag) >= places_.size()) return value_of(fields_, tag);
    const std::uint32_t place = places_[static_cast<std::size_t>(tag)];
    return place == 0 ? std::string_view() : fields_[place - 1].value;
  }
  /// Whether it reached its checksum field.
  [[nodiscard]] bool complete() const { return complete_; }
  /// Whether it came inside a 35=n, as CME's drop copy sends it.
  [[nodiscard]] bool wrapped() const { return wrapped_; }

 private:
  std::size_t read_fields(std::string_view line, std::size_t at);

  void add_field(int tag, std::string_view text);
  void clear_fields();

  std::vector<FixField> fields_;
  /// By tag: one more than the index of its first field, or 0.
  std::array<std::uint32_t, 1024> places_{};
  bool complete_ = false;
  bool wrapped_ = false;
};

}  // namespace deltamatch
