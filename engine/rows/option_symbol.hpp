#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "deltamatch/decimal.hpp"

namespace deltamatch {

/// An option as the OCC names it: a root of up to 6 characters, which may be padded with spaces; the expiry
/// as yymmdd; C or P; and the strike in thousandths, as 8 digits.
struct OptionSymbol {
  static constexpr Decimal kUsualMultiplier = 100;

  static std::optional<OptionSymbol> parse(std::string_view symbol);

  /// What every padding of it has in common.
  [[nodiscard]] std::string unpadded() const { return std::string(root).append(terms); }
  /// False for an index, and for a root that a corporate action has adjusted, as XYZ1.
  [[nodiscard]] bool delivers_its_root() const;

  std::string_view root;
  /// The last 15 characters.
  std::string_view terms;
  bool is_call;
  Decimal strike;
};

/// The same for every padding of an option's symbol, and any other symbol as it is.
inline std::string without_padding(std::string_view symbol) {
  const auto option = OptionSymbol::parse(symbol);
  return option ? option->unpadded() : std::string(symbol);
}

}  // namespace deltamatch
