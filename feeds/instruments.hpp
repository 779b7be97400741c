#pragma once

#include <map>
#include <optional>
#include <string>

#include "feeds/number_text.hpp"

namespace deltamatch {

/// What `--instruments` says of each symbol.
class Instruments {
 public:
  struct Terms {
    std::optional<Decimal> multiplier, strike;
    std::string underlying, right, kind;
    /// An option, a future or a bond, which is not booked unless its multiplier is known.
    bool needs_multiplier = false;
  };

  /// Throws an `InputError` that names the line. `decimal` is as in `ReadOptions`.
  Instruments(const std::string& path, std::string_view decimal);

  /// The symbol that this one is an alias of, or else itself.
  [[nodiscard]] std::string_view symbol_for(std::string_view spelling) const;
  /// Each term comes from the row for the symbol itself, or else from the longest pattern that fits and gives
  /// it.
  [[nodiscard]] Terms terms_of(std::string_view symbol) const;

 private:
  using Cells = std::map<std::string, std::string>;
  void add(Cells cells, DecimalMark mark);

  std::map<std::string, Terms, std::less<>> symbols_, patterns_;
  std::map<std::string, std::string, std::less<>> aliases_;
};

}  // namespace deltamatch
