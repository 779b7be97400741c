#include "feeds/fix/message.hpp"

#include <algorithm>

#include "values/digits.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr std::string_view kBegin = "8=FIX";
constexpr int kCheckSum = 10;
constexpr int kXmlData = 213;

/// What follows the version in the text of a message that starts at `at`; empty if it is no separator.
std::string_view separator_of(std::string_view text, std::size_t at) {
  const std::size_t version = at + kBegin.size();
  const std::size_t end = std::min(text.find_first_not_of("T.0123456789", version), text.size());
  if (end - version < 4) return {};
  for (const std::string_view separator : {"\x01", "|", "^A"}) {
    if (text.substr(end).starts_with(separator)) return separator;
  }
  return {};
}

}  // namespace

std::vector<std::span<const FixField>> entries_of(std::span<const FixField> fields, int first_tag) {
  const auto starts_entry = [&](const FixField& field) { return field.tag == first_tag; };
  std::vector<std::span<const FixField>> entries;
  for (auto at = std::ranges::find_if(fields, starts_entry); at != fields.end();) {
    const auto next = std::find_if(at + 1, fields.end(), starts_entry);
    entries.emplace_back(at, next);
    at = next;
  }
  return entries;
}

[[gnu::noinline]] std::size_t find_fix_message(std::string_view text, std::size_t from) {
  for (std::size_t at = text.find(kBegin, from); at != std::string_view::npos;
       at = text.find(kBegin, at + 1)) {
    // Tag 58 is free text, which may name a version; a message goes on to its length or type.
    const std::string_view separator = separator_of(text, at);
    if (separator.empty()) continue;
    const std::string_view next = text.substr(text.find(separator, at) + separator.size());
    if (next.starts_with("9=") || next.starts_with("35=")) return at;
  }
  return std::string_view::npos;
}

void FixMessage::add_field(int tag, std::string_view text) {
  FixField& field = fields_.emplace_back();
  field.tag = tag;
  field.value = text;
  if (const auto at = static_cast<std::size_t>(tag); at < places_.size() && places_[at] == 0)
    places_[at] = static_cast<std::uint32_t>(fields_.size());
}

void FixMessage::clear_fields() {
  for (const FixField& field : fields_) places_[static_cast<std::size_t>(field.tag) % places_.size()] = 0;
  fields_.clear();
}

std::size_t FixMessage::read(std::string_view line) {
  clear_fields();
  complete_ = false;
  wrapped_ = false;
  return read_fields(line, 0);
}

[[gnu::flatten]] std::size_t FixMessage::read_fields(std::string_view line, std::size_t at) {
  const std::string_view separator = separator_of(line, at);
  const std::size_t start = at;
  while (at < line.size()) {
    const std::size_t begin = at;
    int tag = 0;
    for (; at < line.size() && is_digit(line[at]) && at - begin < 7; ++at) tag = tag * 10 + (line[at] - '0');
    const bool is_field = at > begin && at < line.size() && line[at] == '=';
    if (is_field && tag == kCheckSum) {
      complete_ = true;
      return std::min(at + 4, line.size());
    }
    const std::size_t found = separator.size() == 1 ? line.find(separator[0], at) : line.find(separator, at);
    const std::size_t end = std::min(found, line.size());
    // Only a field just before a body length or a type can hold the start of another message.
    const std::string_view next = line.substr(std::min(end + separator.size(), line.size()));
    if (begin != start && (next.starts_with("9=") || next.starts_with("35="))) {
      const std::size_t inner = find_fix_message(line.substr(0, end + separator.size() + 3), begin);
      if (inner != std::string_view::npos && (tag != kXmlData || wrapped_)) return inner;
      if (inner != std::string_view::npos) {
        clear_fields();
        wrapped_ = true;
        return read_fields(line, inner);
      }
    }
    if (is_field) add_field(tag, trim(line.substr(at + 1, end - at - 1)));
    at = end + separator.size();
  }
  return line.size();
}

}  // namespace deltamatch
