#include "engine/rows/option_symbol.hpp"

#include <algorithm>
#include <array>

#include "values/digits.hpp"

namespace deltamatch {

std::optional<OptionSymbol> OptionSymbol::parse(std::string_view symbol) {
  constexpr std::size_t kTerms = 15;
  constexpr std::size_t kLongestRoot = 6;
  if (symbol.size() <= kTerms) return std::nullopt;
  const std::string_view terms = symbol.substr(symbol.size() - kTerms);
  std::string_view root = symbol.substr(0, symbol.size() - kTerms);
  root = root.substr(0, root.find_last_not_of(' ') + 1);
  const std::int64_t expiry = eight_digits(load_short(terms.substr(0, 6)), 6);
  const std::int64_t strike = eight_digits(load_short(terms.substr(7)), 8);
  const auto is_in_root = [](char c) { return is_digit(c) || (c >= 'A' && c <= 'Z') || c == '.'; };
  const bool is_date = expiry > 0 && expiry / 100 % 100 >= 1 && expiry / 100 % 100 <= 12 &&
                       expiry % 100 >= 1 && expiry % 100 <= 31;
  if (!is_date || strike < 0 || (terms[6] != 'C' && terms[6] != 'P') || root.empty() ||
      root.size() > kLongestRoot || !std::ranges::all_of(root, is_in_root))
    return std::nullopt;
  return OptionSymbol{root, terms, terms[6] == 'C', widen<3>(strike)};
}

bool OptionSymbol::delivers_its_root() const {
  constexpr auto kIndexes = std::to_array<std::string_view>(
      {"BKX",   "DJX",  "DJXW", "HGX", "MNX", "MRUT", "MXEA", "MXEF", "NANOS", "NDX",
       "NDXP",  "NQX",  "OEX",  "OSX", "RUI", "RUT",  "RUTW", "SOX",  "SPESG", "SPX",
       "SPXPM", "SPXQ", "SPXW", "UTY", "VIX", "VIXW", "XAU",  "XEO",  "XND",   "XSP"});
  return !is_digit(root.back()) && std::ranges::count(kIndexes, root) == 0;
}

}  // namespace deltamatch
