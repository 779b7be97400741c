#pragma once

#include "deltamatch/reconcile.hpp"
#include "engine/core.hpp"
#include "reconcile/breaks.hpp"

namespace deltamatch {

/// Visits each trade and event in memory, as it was first received.
template <class Visit>
void for_each_trade(const Core& core, Visit visit) {
  const auto offer = [&](Slot slot) {
    if (!is_edit(core.daily()[slot].action)) visit(slot);
  };
  core.daily().for_each_received(0, core.version(), offer);
  for (const auto& [seq, slot] : core.daily().recalled()) offer(slot);
}

/// It has no `state` if it is cancelled, and was `edited_at` 0 if never.
struct StandingTrade {
  std::optional<Slot> state;
  Seq edited_at;
};
StandingTrade standing_trade(const Core& core, Slot trade);

/// Of the rows that the two have in memory. Theirs need not have matched.
Reconciliation pair_sides(const Core& ours, const Core& theirs, const Rules& rules,
                          const ReconcileOptions& options, const Executor& executor);

}  // namespace deltamatch
