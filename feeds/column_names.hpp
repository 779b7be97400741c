#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace deltamatch {

/// Lower case, with only letters and digits kept: the form in which names are compared.
std::string fold(std::string_view name);

bool has_any_part(std::string_view folded, std::initializer_list<std::string_view> parts);

/// As `fold`, but it keeps a place, as in `#9`, `Price+1`, or `paid.#9` of a joined row.
std::string column_name(std::string_view written);

/// Names for one column; the first that a file has is used.
using ColumnNames = std::vector<std::string>;

/// Of `a|b`.
ColumnNames alternatives(std::string_view names);

/// A header such as `Price (USD)` or `Time (UTC+8)`, taken apart.
struct HeaderUnit {
  /// Nothing unless it ends in a currency or a time zone, in brackets.
  static std::optional<HeaderUnit> of(std::string_view header);

  std::string name;
  /// A code, or `$`.
  std::string currency;
  std::optional<absl::TimeZone> zone;
};

}  // namespace deltamatch
