#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "deltamatch/output.hpp"
#include "deltamatch/snapshot.hpp"

namespace deltamatch {

struct TableParts;

enum class TableFormat : std::uint8_t { kAligned, kCsv, kJson, kWorkbook };

/// A store's tables. An engine has the first six.
constexpr auto kTables = std::to_array<std::string_view>(
    {"unmatched", "matches", "positions", "daily", "pending", "warnings", "rejects", "breaks", "statements",
     "resolutions", "awaiting", "fixes", "position_breaks", "counterparties", "sign_offs", "signed_positions",
     "restatements", "versions"});

/// Where a page starts. It is good for the same table at the same version.
struct TablePlace {
  std::size_t part = 0;
  std::size_t row = 0;
};

/// Rows that are made as they are written, so a table of any size takes little memory. It borrows what it was
/// made from, which must not change, or be asked for another table, while it is in use.
class Table {
 public:
  explicit Table(std::shared_ptr<const TableParts> parts) : parts_(std::move(parts)) {}

  [[nodiscard]] const std::vector<std::string>& columns() const;

  /// `threads` of 0 is one for each processor. No byte depends on it.
  void write(TableFormat format, Output& output, unsigned threads = 1) const;
  /// Up to `limit` rows, as a whole document that is no workbook. Returns where the next page starts, if
  /// there is one.
  std::optional<TablePlace> write_page(TableFormat format, Output& output, TablePlace start,
                                       std::uint64_t limit) const;

  /// A cell for each column, empty if it is absent. They last only for the call.
  void for_each_row(const std::function<void(std::span<const std::string_view>)>& visit) const;
  /// Each row as a JSON object on one line.
  void for_each_object(const std::function<void(std::string_view)>& visit) const;

 private:
  std::shared_ptr<const TableParts> parts_;
};

/// Each throws an `InputError` for a name that it has no table of, or a filter that the table could only
/// ignore.
Table table_of(const Engine& engine, std::string_view name, const Filter& filter = {});
Table table_of(const Snapshot& snapshot, std::string_view name, const Filter& filter = {});
/// An engine's tables, with all the history that they reach into. No other thread may be writing.
Table table_of(Store& store, std::string_view name, const Filter& filter = {});
void require_applicable(std::string_view name, const Filter& filter, const When& when);

/// As .xlsx, on as many sheets of this name as its rows need.
void write_workbook(const Table& table, std::string_view sheet, Output& output);

Table rejects_table(const std::vector<Reject>& rejects);
Table warnings_table(std::vector<Warning> warnings);
/// A row for each thing that happened to each trade.
Table lineage_table(const std::vector<Lineage>& lineages);

}  // namespace deltamatch
