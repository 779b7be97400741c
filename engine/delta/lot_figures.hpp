#pragma once

#include <span>

#include "engine/delta/lot.hpp"

/// The arithmetic of events. A figure that would reach 10^20 throws `std::overflow_error`.
namespace deltamatch {

/// Scales quantities by the ratio and prices by its inverse. The lots are oldest first.
void scale_lots(std::span<Lot> lots, const Ratio& ratio, const DailyTable& daily);

/// The size of the open position, long less short.
Decimal position_in(std::span<const Lot> lots);

/// Takes `share` of the lot's price and fee out of it, as a lot of the same quantity.
Lot take_cost(Lot& lot, Decimal share);

/// Whether their quantities, their prices, and their worth with their fees each add up to less than 10^19, so
/// that matching them with as much again cannot overflow.
bool are_in_bounds(std::span<const Lot> lots);

/// The key of a lot that `event` makes from the lot `source`, from 2^52 up to 2^53. No two are alike while
/// `event` is below 2^26 and `source` below 2^25; past that it is a hash of 51 bits.
Seq derived_seq(Seq event, Seq source);

}  // namespace deltamatch
