#include "deltamatch/settings.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>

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
  const auto found = account_methods.find(account);
  return found == account_methods.end() ? method : found->second;
}

std::optional<Decimal> Settings::multiplier_for(std::string_view symbol) const {
  if (const auto exact = multipliers.find(symbol); exact != multipliers.end()) return exact->second;
  const std::string terminated(symbol);
  std::optional<Decimal> best;
  std::size_t longest = 0;
  for (const auto& [pattern, multiplier] : multipliers) {
    if (pattern.size() > longest && fnmatch(pattern.c_str(), terminated.c_str(), 0) == 0) {
      best = multiplier;
      longest = pattern.size();
    }
  }
  return best;
}

}  // namespace deltamatch
