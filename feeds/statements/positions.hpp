#pragma once

#include <array>
#include <map>

#include "feeds/profile.hpp"

namespace deltamatch {

/// Signed quantities, by account, symbol and currency.
using Holdings = std::map<std::array<std::string, 3>, Total>;

/// A broker's open positions, from CSV or from a statement in sections. A row that cannot be read goes to the
/// summary's rejects. Throws an `InputError` if the file has no such table.
Holdings read_positions(const std::string& path, const Reading& reading, ReplaySummary& summary);

}  // namespace deltamatch
