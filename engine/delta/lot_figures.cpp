#include "engine/delta/lot_figures.hpp"

#include <algorithm>

namespace deltamatch {
namespace {

/// Rounding each row alone would let the total drift, so the newest takes the remainder.
void scale_alike(const std::vector<Lot*>& alike, const Ratio& ratio, const DailyTable& daily) {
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

void scale_lots(std::span<Lot> lots, const Ratio& ratio, const DailyTable& daily) {
  for (const bool closing : {false, true}) {
    for (const Side side : {Side::kBuy, Side::kSell}) {
      std::vector<Lot*> alike;
      for (Lot& lot : lots) {
        if (lot.closing == closing && lot.side == side) alike.push_back(&lot);
      }
      if (!alike.empty()) scale_alike(alike, ratio, daily);
    }
  }
}

Decimal position_in(std::span<const Lot> lots) {
  Decimal net;
  for (const Lot& lot : lots) {
    if (!lot.closing) net += lot.side == Side::kBuy ? lot.quantity : -lot.quantity;
  }
  return abs(net);
}

Lot take_cost(Lot& lot, Decimal share) {
  Lot part = lot;
  part.price = scale(lot.price, share, 1);
  part.fee = fee_share(lot.fee, share, 1);
  lot.price -= part.price;
  lot.fee -= part.fee;
  return part;
}

bool are_in_bounds(std::span<const Lot> lots) try {
  constexpr Decimal kBound = 10'000'000'000'000'000'000U;
  Decimal quantity;
  Decimal price;
  Decimal amount;
  for (const Lot& lot : lots) {
    quantity += lot.quantity;
    price = std::max(price, abs(lot.price));
    amount += abs(cost(lot.quantity, lot.quote())) + abs(lot.fee);
  }
  return std::max({quantity, price, amount}) < kBound;
} catch (const std::overflow_error&) {
  return false;
}

Seq derived_seq(Seq event, Seq source) {
  constexpr Seq kFirstDerived = Seq{1} << 52;
  constexpr Seq kFirstHashed = kFirstDerived | Seq{1} << 51;
  if (event >> 26 == 0 && source >> 25 == 0) return kFirstDerived | event << 25 | source;
  return kFirstHashed | hash_text({reinterpret_cast<const char*>(&source), sizeof source}, event) >> 13;
}

}  // namespace deltamatch
