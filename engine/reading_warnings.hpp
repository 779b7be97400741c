#pragma once

#include "engine/core.hpp"

namespace deltamatch {

/// What the readers doubted in the trades that stand, and what the books' symbols suggest is wrong.
std::vector<Warning> reading_warnings(const Core& core, const Filter& filter);

/// The books whose whole history those need.
std::vector<KeyId> doubted_books(const Core& core);

}  // namespace deltamatch
