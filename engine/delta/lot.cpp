#include "engine/delta/lot.hpp"

#include <algorithm>

namespace deltamatch {
namespace {

Decimal original_quantity(const Lot& lot, const TradeView& row) {
  if (lot.original_quantity != 0) return lot.original_quantity;
  return row.original_quantity.value_or(row.quantity.value_or(0));
}

/// Rounding each row alone would let the total drift, so the newest takes the remainder.
void split_alike(const std::vector<Lot*>& alike, const Ratio& ratio, const DailyTable& daily) {
  Decimal total;
  for (const Lot* lot : alike) total += lot->quantity;
  Decimal left = scale(total, ratio.new_shares, ratio.old_shares);
  for (Lot* lot : alike) {
    const Decimal original = original_quantity(*lot, daily);
    const bool whole = original == lot->quantity;
    const Decimal scaled =
        lot == alike.back() ? left : scale(lot->quantity, ratio.new_shares, ratio.old_shares);
    // A row never rounds away to nothing, or its fee and its id would go with it.
    lot->quantity = std::max(scaled, Decimal::from_units(1));
    left -= lot->quantity;
    lot->price = scale(lot->price, ratio.old_shares, ratio.new_shares);
    lot->original_quantity =
        whole ? lot->quantity
              : std::max(try_scale(original, ratio.new_shares, ratio.old_shares).value_or(original),
                         lot->quantity);
  }
}

}  // namespace

Decimal original_quantity(const Lot& lot, const DailyTable& daily) {
  return lot.original_quantity != 0 ? lot.original_quantity : original_quantity(lot, daily.view(lot.slot));
}

void make_unmatched(const Lot& lot, TradeView& row) {
  row.original_quantity = original_quantity(lot, row);
  row.quantity = lot.quantity;
  row.price = lot.price;
  row.fee = lot.fee_known ? std::optional(lot.fee) : std::nullopt;
  row.effect = lot.closing ? Effect::kClose : Effect::kOpen;
}

TradeView unmatched_view(const Lot& lot, const DailyTable& daily) {
  TradeView row = daily.view(lot.slot);
  make_unmatched(lot, row);
  return row;
}

void split_lots(std::vector<Lot>& lots, const Ratio& ratio, const DailyTable& daily) {
  for (const bool closing : {false, true}) {
    for (const Side side : {Side::kBuy, Side::kSell}) {
      std::vector<Lot*> alike;
      for (Lot& lot : lots) {
        if (lot.closing == closing && lot.side == side) alike.push_back(&lot);
      }
      if (!alike.empty()) split_alike(alike, ratio, daily);
    }
  }
}

}  // namespace deltamatch
