#pragma once

#include "deltamatch/tables.hpp"
#include "engine/daily/ledger.hpp"
#include "engine/rows/batch.hpp"

namespace deltamatch {

/// Decides every row of `batch`, in order, and stages those accepted in `ledger`, whose batch has begun.
void admit(Batch& batch, Ledger& ledger, Receipt& receipt);

}  // namespace deltamatch
