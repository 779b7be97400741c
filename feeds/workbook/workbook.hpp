#pragma once

#include <string_view>
#include <vector>

#include "feeds/csv/sheet.hpp"

namespace deltamatch {

/// By its first bytes. It may yet be a kind that cannot be read.
inline bool is_workbook(std::string_view start) {
  return start.starts_with("PK\x03\x04") || start.starts_with("\xD0\xCF\x11\xE0");
}

/// The sheets of an .xlsx file that have anything in them. The file, its XML and its sheets as CSV may each
/// take `most` bytes. Throws an `InputError`.
std::vector<Sheet> read_workbook(std::string_view bytes, std::size_t most, bool with_decimal_comma);

}  // namespace deltamatch
