#pragma once

#include "feeds/server/call.hpp"

namespace deltamatch {

/// The changes that one consumer asked for, as JSON objects.
class ChangeText {
 public:
  /// By the `table` and `account` parameters.
  explicit ChangeText(const Call& call);

  /// Writes them with commas between, after `lead` if there are any. Returns how many.
  std::size_t write(const Published& batch, std::string_view lead, Output& out);

  [[nodiscard]] bool is_of_breaks() const { return table == "breaks"; }

  const std::string_view table;
  const std::string account;

 private:
  LiveStore& store_;
  /// The columns that `writer_` has are those of this version.
  Seq columns_version_ = 0;
  std::shared_ptr<const std::vector<std::string>> attributes_;
  TextBuffer text_;
  std::optional<RowWriter> writer_;
};

/// A JSON array of them.
Json dates_text(const std::vector<std::int64_t>& dates);

}  // namespace deltamatch
