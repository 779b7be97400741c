#include "engine/delta/fifo_tail.hpp"

namespace deltamatch {

FifoTail::FifoTail(std::span<const Slot> rows, const Totals& totals, const DailyTable& daily)
    : rows_(rows.data()),
      cash_(totals.cash),
      size_(static_cast<std::uint32_t>(rows.size())),
      first_lot_(size_) {
  const Side side = totals.position > 0 ? Side::kBuy : Side::kSell;
  for (std::int64_t left = std::abs(totals.position); left > 0;) {
    if (--first_lot_ >= kRowsAhead) daily.prefetch_leg(rows_[first_lot_ - kRowsAhead]);
    const Row row = daily[rows_[first_lot_]];
    if (row.side != side) continue;
    ++lots_;
    first_quantity_ = left;
    left -= row.quantity;
  }
}

/// What has closed of the oldest lot was closed by the last trades of the other side, and each took its share
/// of the fee in turn.
Decimal FifoTail::fee_left(const DailyTable& daily, const Row& first) const {
  std::size_t at = size_;
  std::int64_t before = first.quantity - first_quantity_;
  while (before > 0) {
    if (const Row row = daily[rows_[--at]]; row.side != first.side) before -= row.quantity;
  }
  Decimal fee = widen<9>(first.fee);
  for (std::int64_t quantity = first.quantity; quantity > first_quantity_; ++at) {
    const Row row = daily[rows_[at]];
    if (row.side == first.side) continue;
    const std::int64_t closed = row.quantity + std::exchange(before, 0);
    fee -= fee_share(fee, widen<9>(closed), widen<9>(quantity));
    quantity -= closed;
  }
  return fee;
}

[[gnu::flatten]] void FifoTail::append_lots(const DailyTable& daily, std::vector<Lot>& lots) const {
  if (lots_ == 0) return;
  const std::span<const Slot> open = rows_from_first_lot();
  const Row first = daily[open.front()];
  Lot& oldest = lots.emplace_back(leg_of(first, open.front()));
  oldest.quantity = widen<9>(first_quantity_);
  if (first.fee != 0 && first.quantity != first_quantity_) oldest.fee = fee_left(daily, first);
  for (std::size_t at = 1; at < open.size(); ++at) {
    daily.look_ahead(open, at);
    if (const Row row = daily[open[at]]; row.side == first.side) lots.push_back(leg_of(row, open[at]));
  }
}

std::optional<Total> FifoTail::realized(std::span<const Lot> lots) const {
  if (cash_ == Totals::kNotKnown) return std::nullopt;
  Total cash = widen<6>(cash_);
  for (const Lot& lot : lots)
    cash += cost(lot.side == Side::kBuy ? lot.quantity : -lot.quantity, lot.quote()) + lot.fee;
  return cash;
}

}  // namespace deltamatch
