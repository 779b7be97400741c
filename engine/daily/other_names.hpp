#pragma once

#include "engine/daily/edit_binder.hpp"
#include "engine/daily/older_readings.hpp"

/// Rows that are about a trade which was booked under another name.
namespace deltamatch {

/// A report that accepts an earlier one gives that trade its own names, and is no second trade. Nothing for
/// any other row.
std::optional<Verdict> judge_restatement(const Row& row, Ledger& ledger, EditBinder& binder);

/// An edit's earlier id is another name for its trade, which may also be under its earlier symbol, or in
/// another account.
Verdict admit_named_edit(const Row& row, Ledger& ledger, EditBinder& binder, OlderReadings& older);

}  // namespace deltamatch
