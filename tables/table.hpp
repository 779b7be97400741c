#pragma once

#include <absl/container/flat_hash_set.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "deltamatch/snapshot.hpp"
#include "engine/core.hpp"
#include "tables/row_writer.hpp"
#include "store/reader.hpp"

namespace deltamatch {

using RowDone = std::function<void()>;
/// In days since 1970.
using TradeDates = absl::flat_hash_set<std::int64_t>;

/// A table ready to be written, in parts that can be written on separate threads. It borrows what it was
/// made from, which must not change meanwhile.
struct Table {
  std::vector<std::string> columns;
  std::size_t parts = 0;
  /// About how many rows a part has.
  std::function<std::size_t(std::size_t part)> size_of;
  /// Calls `row_done` after each row of a part that may be large.
  std::function<void(std::size_t part, RowWriter& out, const RowDone& row_done)> write;
};

/// A row for each of `items`, which it borrows.
template <class Item, class Write>
Table table_of(std::vector<std::string> columns, const std::vector<Item>& items, Write write) {
  return {std::move(columns), items.size(), [](std::size_t /*part*/) { return 1; },
          [&items, write](std::size_t part, RowWriter& out, const RowDone& /*row_done*/) {
            write(items[part], out);
          }};
}

/// A store's. An engine has the first five, and a replay the first six.
constexpr std::array<std::string_view, 9> kTables{"unmatched", "matches",    "positions",
                                                  "daily",     "pending",    "rejects",
                                                  "breaks",    "statements", "resolutions"};

/// Makes the engine's tables, and sorts its books once for all of them.
class EngineTables {
 public:
  EngineTables(const Core& core, Filter filter);

  [[nodiscard]] Table make(std::string_view name) const;
  /// Given `dates`, the closing leg's is a last column, and must be one of them unless there are none.
  [[nodiscard]] Table matches(const std::optional<TradeDates>& dates) const;

 private:
  [[nodiscard]] Table unmatched() const;
  [[nodiscard]] std::span<const KeyId> books_of(std::size_t part) const;
  void write_unmatched(std::span<const KeyId> books, RowWriter& out, const RowDone& row_done) const;

  [[nodiscard]] Table positions() const;
  [[nodiscard]] Table received(std::vector<Slot> slots) const;
  [[nodiscard]] const Book& book(std::size_t part) const { return *core_.delta().book(books_[part]); }

  const Core& core_;
  const DailyTable& daily_;
  Filter filter_;
  std::vector<KeyId> books_;
};

/// A row for each thing that happened to each trade.
Table lineage_table(const std::vector<Lineage>& lineages);

Table rejects_table(const std::vector<Reject>& rejects);
Table rejects_table(const std::vector<KeptReject>& rejects);

Table unmatched_among(const Core& core, const Filter& filter, const absl::flat_hash_set<Seq>& seqs);

/// Throws an `InputError` for a filter that the table could only ignore.
void require_applicable(std::string_view name, const Filter& filter, const When& when);

/// One of `kTables` as a reader has it, until the reader moves.
class StoredTable {
 public:
  StoredTable(Reader& reader, std::string_view name, const Filter& filter);
  StoredTable(const StoredTable&) = delete;
  StoredTable& operator=(const StoredTable&) = delete;

  Table table;

 private:
  std::optional<EngineTables> tables_;
  std::vector<KeptReject> rejects_;
  std::vector<Finding> breaks_;
  std::optional<Statements> statements_;
};

}  // namespace deltamatch
