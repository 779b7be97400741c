#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace deltamatch {

/// `usd` is `USD`. A code in mixed case stays as it is, since `GBp` is pence.
inline std::string currency_code(std::string_view written) {
  std::string code(written);
  if (std::ranges::all_of(code, [](char c) { return c >= 'a' && c <= 'z'; }))
    std::ranges::for_each(code, [](char& c) { c = static_cast<char>(c - 'a' + 'A'); });
  return code;
}

/// The currency of which `code` is a hundredth, as pounds for pence, and any other as it is.
inline std::string_view whole_unit_of(std::string_view code) {
  if (code == "GBX" || code == "GBp") return "GBP";
  if (code == "ZAC" || code == "ZAc") return "ZAR";
  return code == "ILA" ? "ILS" : code;
}

}  // namespace deltamatch
