#pragma once

#include "store/stored.hpp"

namespace deltamatch {

/// An engine whose books have every row of these trade dates, as they stood at `version`. It starts from the
/// books of the last sealed day before them, and leaves out the later days that change nothing in them.
std::unique_ptr<Loaded> load_period(Stored& stored, Seq version, Ranges::Range dates,
                                    const Executor& executor);

}  // namespace deltamatch
