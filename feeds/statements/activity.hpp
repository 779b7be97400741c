#pragma once

#include "feeds/statements/sections.hpp"

namespace deltamatch {

/// An Activity Statement's trades rely on other rows: for their account, multiplier and conid, for whether an
/// order's own executions follow, and for which trade a cancel undoes. This gives each row of `Trades`
/// columns that say so, and each corporate action, transfer and option's settlement its account.
void complete_activity_trades(std::vector<Section>& sections);

/// Empty if the statement does not name one.
std::string account_of_activity(const std::vector<Section>& sections);

}  // namespace deltamatch
