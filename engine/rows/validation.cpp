#include "engine/rows/validation.hpp"

namespace deltamatch {
namespace {

[[gnu::cold]] std::optional<Fault> fault(const char* column, const char* reason) {
  return Fault{column, "", reason};
}

[[gnu::cold]] std::optional<Fault> figure_fault(const char* column, const std::optional<Decimal>& given) {
  const Decimal value = given.value_or(0);
  const bool too_large = value >= kFigureLimit || value <= -kFigureLimit;
  return Fault{column, value.to_string(), too_large ? "must be below 10^15" : "must be above zero"};
}

bool outside(const std::optional<Decimal>& value, Decimal floor) {
  return value && (*value <= floor || *value >= kFigureLimit);
}

std::optional<Fault> check_figures(const TradeView& trade) {
  // A bust may carry zeros.
  const Decimal floor = trade.action == Action::kCancel ? -kFigureLimit : Decimal();
  if (outside(trade.quantity, floor)) return figure_fault("quantity", trade.quantity);
  if (outside(trade.price, -kFigureLimit)) return figure_fault("price", trade.price);
  if (outside(trade.fee, -kFigureLimit)) return figure_fault("fee", trade.fee);
  if (outside(trade.multiplier, floor)) return figure_fault("multiplier", trade.multiplier);
  if (outside(trade.original_quantity, floor))
    return figure_fault("original_quantity", trade.original_quantity);
  if (trade.ratio) {
    if (outside(trade.ratio->new_shares, 0)) return figure_fault("ratio", trade.ratio->new_shares);
    if (outside(trade.ratio->old_shares, 0)) return figure_fault("ratio", trade.ratio->old_shares);
  }
  return std::nullopt;
}

std::optional<Fault> check_trade(const TradeView& trade) {
  if (!trade.quantity) return fault("quantity", "is required");
  if (!trade.price) return fault("price", "is required");
  if (trade.side == Side::kNone) return fault("side", "is required");
  if (trade.ratio) return fault("ratio", "belongs on a row whose action is split");
  if (!trade.lot.empty() && trade.effect == Effect::kOpen) {
    return fault("lot", "names a lot to close, but the effect is open");
  }
  return std::nullopt;
}

}  // namespace

std::optional<Fault> validate(const TradeView& trade) {
  constexpr const char* kYears = "must be in the years 1678 to 2261";
  if (trade.time && !is_in_range(*trade.time)) return fault("time", kYears);
  if (trade.trade_date && !is_in_range(*trade.trade_date)) return fault("trade_date", kYears);
  if (auto found = check_figures(trade)) return found;
  if (is_edit(trade.action)) {
    if (trade.target().empty()) return fault("ref", "is required: an edit must name its trade");
    return std::nullopt;
  }
  if (!trade.time) return fault("time", "is required");
  if (trade.symbol.empty()) return fault("symbol", "is required");
  return trade.action == Action::kNew ? check_trade(trade) : std::nullopt;
}

}  // namespace deltamatch
