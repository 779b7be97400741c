#pragma once

#include "feeds/brokers/broker_row.hpp"

namespace deltamatch {

/// What the row's total cost the account beyond quantity × price and the `listed` fee. It is zero where
/// rounding explains that, and where it is too large for a charge, so that the amount check speaks.
Decimal unlisted_fee(const BrokerRow& row, Side side, Decimal listed);

}  // namespace deltamatch
