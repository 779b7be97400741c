#include "reconcile/delivery.hpp"

#include "engine/rows/event.hpp"

namespace deltamatch {

std::optional<Delivery> Delivery::of(const Row& row, const DailyTable& daily) {
  if (!is_delivery(row.action) || !row.has_quantity) return std::nullopt;
  const BookKey key = daily.keys[row.key];
  const auto meant = read_event(unpack(row, key), daily.attributes);
  if (!std::holds_alternative<Event>(meant)) return std::nullopt;
  const auto& exercise = std::get<Exercise>(std::get<Event>(meant));
  const Decimal units = try_scale(exercise.quantity, exercise.multiplier, exercise.to_multiplier).value_or(0);
  if (units == 0 || units >= kFigureLimit ||
      !worth_is_in_range(units, {exercise.strike, exercise.to_multiplier}))
    return std::nullopt;
  const bool buys = exercise.is_call == (exercise.held == Side::kBuy);
  return Delivery{{key.account, exercise.underlying, key.currency},
                  buys ? Side::kBuy : Side::kSell,
                  units,
                  exercise.strike,
                  exercise.to_multiplier};
}

Fill Delivery::fill(const Row& row, const BookKey& common_book, bool is_theirs) const {
  Fill trade(row, common_book, is_theirs);
  trade.side = side;
  trade.quantity = quantity;
  trade.price = price;
  trade.multiplier = multiplier;
  return trade;
}

}  // namespace deltamatch
