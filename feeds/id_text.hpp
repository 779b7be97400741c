#pragma once

#include <string_view>

#include "values/rounded_number.hpp"
#include "values/text.hpp"

/// Ids as databases and spreadsheets leave them. Taken as they stand, these would make two fills one.
namespace deltamatch {

/// Empty for a word that stands for nothing.
inline std::string_view without_placeholder(std::string_view id) {
  if (id.size() - 1 >= 4) return id;
  const bool is_placeholder = id == "-" || id == "--" || id == "\\N" || id == "#N/A" || id == "N/A" ||
                              id == "n/a" || id == "NULL" || id == "null" || id == "NaN" || id == "nan";
  return is_placeholder ? std::string_view() : id;
}

}  // namespace deltamatch
