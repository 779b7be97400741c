#pragma once

#include "store/reader.hpp"
#include "tables/break_tables.hpp"

namespace deltamatch {

/// Nothing for a table that is not of the reconciliation, or of who did what.
std::optional<Table> desk_table(Reader& reader, std::string_view name, const Filter& filter);

/// Our books at the end of the day that is signed, as they stand at the reader's version.
std::vector<SignOff::Book> books_on(const Reader& reader, const SignOff& day);

/// Each commit that made a version after `since`, and whose day is kept.
void for_each_commit(Reader& reader, Seq since, absl::FunctionRef<void(const Commit&, Seq after)> visit);
/// One of our rows, with the trade as it was before and after. Either is absent if it did not stand.
struct RowChange {
  Trade row;
  std::optional<Trade> before, after;
  std::int64_t time;
  std::string author;
};
std::vector<RowChange> rows_since(Reader& reader, Seq since);

}  // namespace deltamatch
