#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/rows/attributes.hpp"
#include "engine/rows/schema.hpp"

namespace deltamatch {

/// Trimmed, and without its attributes, which must be packed.
TradeView borrow(const Trade& trade);

Trade to_trade(Seq seq, const TradeView& view, const NameTable& columns);

/// The trade after an amendment. The result borrows from both, and from `attributes`.
TradeView amended(const TradeView& trade, const TradeView& edit, std::string& attributes);

}  // namespace deltamatch
