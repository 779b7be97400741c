#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "deltamatch/snapshot.hpp"
#include "engine/core.hpp"
#include "feeds/tables/row_writer.hpp"

namespace deltamatch {

using RowDone = std::function<void()>;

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

constexpr std::array<std::string_view, 5> kEngineTables{"unmatched", "matches", "positions", "daily",
                                                        "pending"};

/// Makes the engine's tables, and sorts its books once for all of them.
class EngineTables {
 public:
  EngineTables(const Core& core, Filter filter);

  /// `name` is one of `kEngineTables`.
  [[nodiscard]] Table make(std::string_view name) const;

 private:
  [[nodiscard]] Table unmatched() const;
  [[nodiscard]] std::span<const KeyId> books_of(std::size_t part) const;
  void write_unmatched(std::span<const KeyId> books, RowWriter& out, const RowDone& row_done) const;
  [[nodiscard]] Table matches() const;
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

}  // namespace deltamatch
