#include "values/nearest.hpp"

#include <algorithm>
#include <array>

#include "values/text.hpp"

namespace deltamatch {

std::size_t slips_between(std::string_view left, std::string_view right) {
  constexpr std::size_t kLongest = 40;
  const auto [shorter, longer] = std::minmax({left.size(), right.size()});
  if (longer >= kLongest || longer - shorter > 2) return kLongest;
  const auto same = [&](std::size_t l, std::size_t r) {
    return same_ignoring_case(left.substr(l - 1, 1), right.substr(r - 1, 1));
  };
  std::array<std::array<std::uint8_t, kLongest>, kLongest> slips{};
  for (std::size_t l = 0; l <= left.size(); ++l) {
    for (std::size_t r = 0; r <= right.size(); ++r) {
      int fewest = static_cast<int>(l + r);
      if (l > 0 && r > 0)
        fewest =
            std::min({slips[l - 1][r] + 1, slips[l][r - 1] + 1, slips[l - 1][r - 1] + (same(l, r) ? 0 : 1)});
      if (l > 1 && r > 1 && same(l - 1, r) && same(l, r - 1))
        fewest = std::min(fewest, slips[l - 2][r - 2] + 1);
      slips[l][r] = static_cast<std::uint8_t>(fewest);
    }
  }
  return slips[left.size()][right.size()];
}

}  // namespace deltamatch
