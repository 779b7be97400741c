#pragma once

#include "deltamatch/reconcile.hpp"
#include "engine/core.hpp"

namespace deltamatch {

/// Closing legs that found nothing count in the quantity too.
HeldPositions positions_held(const Core& core);

}  // namespace deltamatch
