#pragma once

#include <vector>

#include "reconcile/fill.hpp"

/// The passes of a reconciliation, as pure functions. A file and a live store both come through them. The
/// order of `fills` does not matter.
namespace deltamatch {

/// Takes out of `fills` those that it pairs. With a fill they must hold all that share its id and symbol.
void pair_by_id(std::vector<const Fill*>& fills, const Rules& rules, TakeOutcome take);

/// The other passes, which account for every fill. With a fill they must hold all that share its key and that
/// ids did not pair; where the rules span dates, on any date.
void pair_by_key(std::vector<const Fill*>& fills, const Rules& rules, TakeOutcome take);

/// Where the rules allow no difference in quantity, price or date, `pair_by_key` starts with just this, which
/// looks no further than the fills that agree in all three. It takes out of `fills`, which share a key, those
/// that it pairs.
void pair_exactly(std::vector<const Fill*>& fills, const Rules& rules, TakeOutcome take);

constexpr unsigned bit_of(Break::Field field) {
  return 1U << static_cast<unsigned>(field);
}

/// The fields in which two fills disagree beyond their tolerance.
unsigned differences(const Fill& ours, const Fill& theirs, const Rules& rules);
/// Of those, the ones that play no part in pairing: the fee and the multiplier.
unsigned lesser_differences(const Fill& ours, const Fill& theirs, const Rules& rules);

}  // namespace deltamatch
