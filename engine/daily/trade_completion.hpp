#pragma once

#include <optional>

#include "engine/daily/loose_row.hpp"

namespace deltamatch {

/// A new trade with what only the books can settle: a currency that was a mere sign, the spelling that an
/// older store has, and whether its lot's name is its own. Nothing if it stands as it was read.
std::optional<LooseRow> completed_trade(const Row& row, Ledger& ledger);

}  // namespace deltamatch
