#pragma once

#include "feeds/statements/sections.hpp"

namespace deltamatch {

/// Interactive Brokers' Transaction History states money in the account's base currency, which another
/// section names. This gives each of its rows the columns that the profile `ibkr-history` reads.
void complete_history(std::vector<Section>& sections);

}  // namespace deltamatch
