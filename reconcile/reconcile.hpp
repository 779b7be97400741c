#pragma once

#include <absl/container/flat_hash_set.h>

#include "deltamatch/reconcile.hpp"
#include "engine/core.hpp"
#include "reconcile/breaks.hpp"

namespace deltamatch {

/// Visits each trade, exercise and assignment in memory that is not cancelled, with the version of its last
/// edit, or 0.
void for_each_standing(const Core& core, absl::FunctionRef<void(Slot state, Seq edited_at)> visit);

/// The same for one trade, which has no `state` if it is cancelled.
struct StandingTrade {
  std::optional<Slot> state;
  Seq edited_at;
};
StandingTrade standing_trade(const Core& core, Slot trade);

struct PairingOptions {
  bool with_pairs = false;
  /// Rows of either side to leave out, in a store, where the two share one series of `seq`.
  const absl::flat_hash_set<Seq>* resolved = nullptr;
  Executor executor{};
};

/// Of the trades that the two have in memory. Neither need have matched.
Reconciliation pair_sides(const Core& ours, const Core& theirs, const Rules& rules,
                          const PairingOptions& options);

}  // namespace deltamatch
