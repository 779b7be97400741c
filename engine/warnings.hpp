#pragma once

#include "engine/core.hpp"

namespace deltamatch {

/// What was doubted in reading the trades in memory, and what the events could not do or had to assume. Like
/// matches, warnings are made again when they are asked for, so one that a later row has settled is not
/// there.
std::vector<Warning> warnings_of(const Core& core, const Filter& filter);

/// Brings in the history that the warnings of all events need.
void recall_for_warnings(Core& core);

}  // namespace deltamatch
