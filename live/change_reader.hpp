#pragma once

#include "server/routes/call.hpp"

namespace deltamatch {

/// The changes that one consumer asked for, as JSON objects or lines of CSV.
class ChangeText {
 public:
  /// Filtered by the `account` parameter. Of `matches` there are none.
  ChangeText(const Call& call, std::string_view changed_table, TableFormat format);

  /// Of CSV, which has the columns that there were when this was made.
  void write_header(Output& out);
  /// Writes them after `lead` if there are any, and JSON with commas between. Returns how many.
  std::size_t write(const Published& batch, std::string_view lead, Output& out);
  [[nodiscard]] bool is_of_breaks() const { return table == "breaks"; }

  const std::string_view table;
  const std::string account;

 private:
  void take_columns();

  LiveStore& store_;
  const TableFormat format_;
  std::vector<std::string> columns_;
  /// The columns that `writer_` has are those of this version.
  Seq columns_version_ = 0;
  std::shared_ptr<const std::vector<std::string>> attributes_;
  TextBuffer text_;
  std::optional<RowWriter> writer_;
};

/// A JSON array of them.
Json dates_text(const std::vector<std::int64_t>& dates);

}  // namespace deltamatch
