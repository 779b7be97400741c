#pragma once

#include "engine/core.hpp"

namespace deltamatch {

/// A row with where it came from.
Lineage::Received received(const DailyTable& daily, Slot slot, Seq since);

/// Brings in the history that they need. An engine that has none is only read.
std::vector<Lineage> lineages_of(Core& core, std::string_view id);

}  // namespace deltamatch
