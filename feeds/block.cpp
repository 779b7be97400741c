#include "feeds/block.hpp"

#include <algorithm>

#include "values/text.hpp"

namespace deltamatch {
void Block::reset(std::string_view source) {
  batch.reset(legible(source));
  added.clear();
  text_of_record = nullptr;
  rejects.clear();
  skipped.clear();
  warnings.clear();
  file_warnings.clear();
  kinds.clear();
  positive_fees = 0;
  doubted_rebate.reset();
  foreign_fees = plain_rows = 0;
  lines = 0;
  valid_utf8 = is_utf8(text.view());
}

void Block::skip(std::string_view reason) {
  const auto found = skipped.find(reason);
  ++(found != skipped.end() ? found->second : skipped[std::string(reason)]);
}

void Block::reject(const Record& record, Fault fault) {
  fault.value = legible(fault.value);
  rejects.push_back(to_reject(std::move(fault), batch.source(), record.line));
  rejects.back().text = legible(trim(record.text));
}

void Block::warn(const Record& record, std::string_view message) {
  warnings.push_back({.kind = Warning::Kind::kAssumed,
                      .file = batch.source(),
                      .line = record.line,
                      .message = legible(message),
                      .cause = legible(message.substr(0, message.find(" (")))});
}

void Block::warn_once(const Record& record, std::string_view message) {
  if (std::ranges::find(file_warnings, message, &Warning::message) != file_warnings.end()) return;
  warn(record, message);
  file_warnings.push_back(std::move(warnings.back()));
  warnings.pop_back();
}

std::string Block::text_on(std::uint64_t line) const {
  const std::string_view record = std::ranges::lower_bound(added, line - first_line, {}, &Record::line)->text;
  return text_of_record != nullptr ? text_of_record(record, batch) : legible(trim(record));
}

void Block::require_utf8(std::string_view column, std::string_view value) const {
  if (!valid_utf8 && !is_utf8(value)) throw RowError(column, value, kNotUtf8);
}

AttributeColumn Block::attribute_column(std::string_view name) {
  const auto column = batch.attribute_column(name);
  if (!column) throw RowError(name, "", too_many_columns(name).reason);
  return *column;
}

void Block::add_foreign_fee(std::string& attributes, std::string_view amounts) {
  append_attribute(attributes, attribute_column("foreign_fee"), amounts);
  ++foreign_fees;
}

}  // namespace deltamatch
