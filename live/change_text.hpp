#pragma once

#include "deltamatch/live_reader.hpp"
#include "store/format/published.hpp"
#include "tables/row_writer.hpp"

namespace deltamatch {

/// The changes that one consumer asked for, as JSON objects or lines of CSV.
class ChangeText {
 public:
  /// `attributes` are the store's columns of them, at a version no earlier than any batch that it is given.
  ChangeText(const ChangeQuery& query, const std::vector<std::string>& attributes);

  void write_header(Output& out) const;
  /// As `ChangeBatch::write`.
  std::size_t write(const Published& batch, std::string_view lead, Output& out);

 private:
  const ChangeQuery& query_;
  const std::size_t attributes_;
  const std::vector<std::string> columns_;
  TextBuffer text_;
  RowWriter writer_;
};

}  // namespace deltamatch
