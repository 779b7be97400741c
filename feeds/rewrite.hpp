#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "feeds/profile.hpp"

namespace deltamatch {

/// What a file's other rows make of one row. A profile's rules see a row alone, and cannot say this.
struct Rewrite {
  [[nodiscard]] bool replaces_rules() const {
    return !skip.empty() || !reject.empty() || cells.contains(Field::kAction);
  }

  [[nodiscard]] bool changes_row() const { return !cells.empty() || more_fee != 0 || !earlier.empty(); }

  /// Reasons.
  std::string skip, reject;
  /// Of a row of a statement that is skipped.
  std::string warning;
  std::map<Field, std::string> cells;
  /// Of the rows that were folded into this one.
  Decimal more_fee;
  bool end_of_day = false;
  /// Packed `Remarks` that have only how older readers read the row, if the decoder cannot know that.
  std::string earlier;
  /// More rows that are read from the same cells, ahead of this one.
  std::vector<Rewrite> before;
};

}  // namespace deltamatch
