#pragma once

#include <optional>
#include <string>

#include "deltamatch/trade.hpp"

namespace deltamatch {

/// As 2:1, or empty for none.
inline std::string ratio_text(const std::optional<Ratio>& ratio) {
  return ratio ? ratio->new_shares.to_string() + ':' + ratio->old_shares.to_string() : "";
}

}  // namespace deltamatch
