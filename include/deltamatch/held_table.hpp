#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "deltamatch/table.hpp"

namespace deltamatch {

/// Which rows of a table to show, and in what order.
struct RowChoice {
  /// Each word must be somewhere in the row, in any case.
  std::string words{};
  /// Cells that it must have, by column. Empty text is an empty cell.
  std::map<std::string, std::string> cells{};
  /// Empty for the table's own order. Figures sort by size, and empty cells come last.
  std::string sort{};
  bool descending = false;
  friend bool operator==(const RowChoice&, const RowChoice&) = default;
};

/// A copy of a table's text, for a person to sort, search and scroll. It borrows nothing, and any number of
/// threads may read it.
class HeldTable {
 public:
  /// Throws an `InputError` once the text passes `most_bytes`.
  HeldTable(const Table& table, std::size_t most_bytes, unsigned threads);

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t bytes() const;
  /// Those in which some row has anything.
  [[nodiscard]] std::vector<std::string> filled_columns() const;

  /// The numbers of the rows. Throws an `InputError` for a column that there is none of.
  [[nodiscard]] std::vector<std::uint32_t> choose(const RowChoice& choice) const;
  /// Every cell is text. The table borrows `rows`.
  [[nodiscard]] Table table_of(std::span<const std::uint32_t> rows) const;

 private:
  struct Text;
  std::shared_ptr<const Text> text_;
};

}  // namespace deltamatch
