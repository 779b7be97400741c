#include <algorithm>

#include "feeds/brokers/brokers.hpp"
#include "feeds/brokers/unlisted_fee.hpp"

namespace deltamatch {

void rewrite_revolut(std::span<BrokerRow> rows) {
  for (BrokerRow& row : rows) {
    const std::string_view type = row.cell(Field::kSide);
    if (!has_any(type, {"buy", "sell"})) continue;
    const Side side = has_any(type, {"buy"}) ? Side::kBuy : Side::kSell;
    row.rewrite.more_fee = std::max(unlisted_fee(row, side, 0), Decimal());
  }
}

}  // namespace deltamatch
