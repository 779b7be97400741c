#pragma once

#include "engine/daily/loose_row.hpp"

namespace deltamatch {

/// An event or an edit, with what only the table knows written into it, so that it means the same whatever
/// comes later: how an option is spelt, and the multipliers and the currency of a delivery. Nothing if it
/// lacks nothing.
std::optional<LooseRow> completed(const Row& row, Ledger& ledger);

/// Whether an event that is sent again gives its own columns as they were booked.
bool same_event_columns(const TradeView& resent, const TradeView& booked, const NameTable& names);

/// Why an event, new or as amended, cannot be booked. If it moves lots, the table gains the column that says
/// so.
std::optional<Fault> admit_event(const TradeView& row, Ledger& ledger);

}  // namespace deltamatch
