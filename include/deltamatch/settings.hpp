#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "deltamatch/decimal.hpp"

namespace deltamatch {

/// Which lot closes first.
enum class Method : std::uint8_t { kFifo, kLifo, kHifo, kLofo, kAverage };

std::string_view to_string(Method method);
std::optional<Method> parse_method(std::string_view name);

/// All that decides an answer besides the rows. It is fixed for an engine's life.
struct Settings {
  Method method = Method::kFifo;
  /// By account, or by shell pattern as the multipliers are.
  std::map<std::string, Method, std::less<>> account_methods{};
  /// Contract sizes by shell pattern over the symbol, as `ES[HMUZ][0-9]*`. The longest pattern that fits
  /// wins.
  std::map<std::string, Decimal, std::less<>> multipliers{};
  /// False in a store of format 1, whose books were matched with each key taken as an account's name.
  bool has_method_patterns = true;

  [[nodiscard]] Method method_for(std::string_view account) const;
  [[nodiscard]] std::optional<Decimal> multiplier_for(std::string_view symbol) const;

  friend bool operator==(const Settings&, const Settings&) = default;
};

}  // namespace deltamatch
