#include "feeds/brokers/unlisted_fee.hpp"

#include <algorithm>

#include "feeds/brokers/figures.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr Decimal kCent = widen<2>(1);
constexpr Decimal kLargestFlatFee = 2;
constexpr int kLargestPercentage = 3;

/// Half of the last digit, where a whole number has dropped its cents.
Decimal rounding_of(std::string_view figure) {
  const std::size_t point = std::min(figure.rfind('.'), figure.size());
  const auto places = std::ranges::count_if(figure.substr(point), is_digit);
  return scale(1, 1, 2 * power_of_ten(std::clamp(static_cast<int>(places), 2, 12)));
}

}  // namespace

Decimal unlisted_fee(const BrokerRow& row, Side side, Decimal listed) {
  const Decimal quantity = abs(row.quantity());
  const Decimal total = abs(row.number(row.cell(event_field::kAmount)));
  const auto worth = scaled_by(row.number(row.cell(Field::kPrice)), quantity, 1);
  if (!worth || total == 0 || abs(*worth) >= kFigureLimit) return 0;
  const Decimal gap = (side == Side::kBuy ? total - *worth : *worth - total) - listed;
  const Decimal rounding = scale(rounding_of(row.cell(Field::kPrice)), quantity, 1) + scale(kCent, 1, 2);
  const Decimal largest = kLargestFlatFee + scale(total, kLargestPercentage, 100);
  return abs(gap) <= rounding || abs(gap) > largest ? 0 : rounded<2>(gap);
}

}  // namespace deltamatch
