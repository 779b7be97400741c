#include "deltamatch/settings.hpp"

#include <algorithm>
#include <array>

#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr std::array<std::string_view, 5> kMethodNames{"fifo", "lifo", "hifo", "lofo", "average"};

}  // namespace

std::string_view to_string(Method method) {
  return kMethodNames.at(static_cast<std::size_t>(method));
}

std::optional<Method> parse_method(std::string_view name) {
  const auto* found = std::find(kMethodNames.begin(), kMethodNames.end(), name);
  if (found == kMethodNames.end()) return std::nullopt;
  return static_cast<Method>(found - kMethodNames.begin());
}

Method Settings::method_for(std::string_view account) const {
  const auto found = has_method_patterns ? best_fit(account_methods, account) : account_methods.find(account);
  return found == account_methods.end() ? method : found->second;
}

std::optional<Decimal> Settings::multiplier_for(std::string_view symbol) const {
  const auto found = best_fit(multipliers, symbol);
  return found == multipliers.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace deltamatch
