#include "reconcile/fill.hpp"

#include <vector>

namespace deltamatch {

Fill::Fill(const Row& row, const BookKey& common_book, bool is_theirs)
    : multiplier(row.multiplier()),
      time(row.time),
      seq(row.seq),
      date(row.date),
      book(&common_book),
      id(row.id()),
      side(row.side),
      theirs(is_theirs),
      has_fee(row.has_fee),
      states_multiplier(row.scaled) {
  const Figures figures = row.figures();
  quantity = figures.quantity;
  price = figures.price;
  fee = figures.fee;
  if (!row.extended) return;
  const TradeView rest = unpack(row, {});
  order = rest.order;
  states_multiplier = states_multiplier || rest.states_unit_size;
  carried = rest.original_quantity.has_value();
  if (!carried) return;
  has_fee = has_fee && rest.original_quantity == quantity;
  quantity = rest.original_quantity.value_or(quantity);
}

bool Fill::has_source_id() const {
  return id.size() != 17 || id[0] != 't' ||
         id.find_first_not_of("0123456789abcdef", 1) != std::string_view::npos;
}

std::optional<Fill> sum_of(Fills fills) {
  Fill sum = *fills.front();
  if (fills.size() == 1) return sum;
  Total quantity;
  Total fee;
  std::vector<std::pair<Decimal, Decimal>> weighted;
  weighted.reserve(fills.size());
  for (const Fill* fill : fills) {
    quantity += fill->quantity;
    fee += fill->fee;
    sum.has_fee = sum.has_fee && fill->has_fee;
    weighted.emplace_back(fill->quantity, fill->price);
  }
  // Well inside a decimal's range, so that differences of such sums fit too.
  constexpr Decimal kLimit = 9'000'000'000'000'000'000;
  sum.quantity = quantity.to_decimal().value_or(kLimit);
  sum.fee = fee.to_decimal().value_or(kLimit);
  if (sum.quantity >= kLimit || abs(sum.fee) >= kLimit) return std::nullopt;
  sum.price = weighted_mean(weighted);
  return sum;
}

}  // namespace deltamatch
