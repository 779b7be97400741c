#pragma once

#include <string_view>

namespace deltamatch {

/// What a spreadsheet or a float makes of a long id, as 1.23457E+15.
inline bool is_rounded_number(std::string_view id) {
  return id.size() >= 5 && id[id.size() - 3] == '+' &&
         (id[id.size() - 4] == 'E' || id[id.size() - 4] == 'e') &&
         id.find_first_not_of("0123456789.,") == id.size() - 4;
}

}  // namespace deltamatch
