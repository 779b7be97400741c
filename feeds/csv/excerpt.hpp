#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "feeds/profile.hpp"

namespace deltamatch {

/// The rows that are to be read from a workbook, or from a file with several tables or with rows to join, as
/// the text of one CSV table. It remembers where each line came from.
struct Excerpt {
  struct Place {
    /// In `text`.
    std::uint32_t offset;
    /// Its row in the sheet, or its line in the CSV file.
    std::uint32_t row;
    std::uint32_t sheet;
  };

  /// `line` is from 0.
  [[nodiscard]] const Place& place_of(std::size_t line) const {
    return places[std::min(line, places.size() - 1)];
  }
  [[nodiscard]] std::uint32_t line_at(std::uint64_t offset) const {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(places, offset, {}, &Place::offset) -
                                      places.begin());
  }
  /// Where the next sheet starts after `offset`, or 0 if none does.
  [[nodiscard]] std::uint64_t end_of_sheet(std::uint64_t offset) const {
    const auto next = std::ranges::upper_bound(places, place_of(line_at(offset)).sheet, {}, &Place::sheet);
    return next == places.end() ? 0 : next->offset;
  }

  std::string text;
  /// Of each line.
  std::vector<Place> places{};
  /// Names for `Place::sheet`. The only sheet of a file has none.
  std::vector<std::string> sheets{};
  /// The rows that were left out, by reason.
  std::map<std::string, std::uint64_t> skipped{};
  std::vector<std::string> notes{};
  bool has_other_tables = false;
  /// Null if the header is to decide.
  const Profile* profile = nullptr;
  /// How many columns at the end are those of joined rows.
  std::size_t joined_columns = 0;
};

}  // namespace deltamatch
