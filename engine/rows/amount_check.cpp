#include "engine/rows/amount_check.hpp"

#include <cmath>

#include "engine/rows/instrument_names.hpp"
#include "values/arithmetic.hpp"

namespace deltamatch {
namespace {

double roughly(const std::optional<Decimal>& figure) {
  return static_cast<double>(figure.value_or(0).units()) / 1e18;
}

}  // namespace

AmountCheck::AmountCheck(const TradeView& trade, Decimal multiplier, const StatedAmount& stated)
    : trade_(trade),
      multiplier_(multiplier),
      stated_(stated),
      worth_(roughly(trade.quantity) * roughly(trade.price) * roughly(multiplier)) {}

double AmountCheck::miss(double factor, double fee) const {
  return std::abs(std::abs(worth_ * factor + (trade_.side == Side::kBuy ? fee : -fee)) -
                  roughly(stated_.size));
}

double AmountCheck::slack(double factor) const {
  const double in_figures = roughly(trade_.quantity) * roughly(stated_.price_slack) +
                            std::abs(roughly(trade_.price)) * roughly(stated_.quantity_slack);
  return in_figures * roughly(multiplier_) * factor + roughly(stated_.slack) + roughly(stated_.size) * 1e-13;
}

bool AmountCheck::fits_scaled(double factor) const {
  return (!stated_.includes_fee && miss(factor, 0) <= slack(factor)) ||
         (!stated_.excludes_fee && miss(factor, roughly(trade_.fee)) <= slack(factor));
}

bool AmountCheck::shows_fee_as(Decimal fee) const {
  return !stated_.excludes_fee && miss(1, roughly(fee)) <= slack(1) &&
         miss(1, roughly(fee)) < std::abs(roughly(fee)) / 2;
}

std::string AmountCheck::describe() const {
  const auto units = try_scale(trade_.quantity.value_or(0), multiplier_, 1);
  const auto worth = units ? try_scale(*units, abs(trade_.price.value_or(0)), 1) : std::nullopt;
  std::string text = "it states " + stated_.size.value_or(0).to_string() +
                     ", and quantity × price × multiplier is " + (worth ? worth->to_string() : "over 10^20");
  if (trade_.fee.value_or(0) != 0) text += " with a fee of " + trade_.fee.value_or(0).to_string();
  const auto future = FutureSymbol::parse(trade_.symbol);
  if (future && future->multiplier && fits_scaled(roughly(future->multiplier) / roughly(multiplier_)))
    return text + "; likely a future with a multiplier of " + future->multiplier->to_string() +
           ": give it in --instruments";
  if (fits_scaled(100))
    return text +
           "; likely an option, with a multiplier of 100: give it in --instruments, once it has a symbol "
           "apart from its stock's";
  if (multiplier_ != 1 && fits_scaled(1 / roughly(multiplier_)))
    return text +
           "; likely a price for each contract, which is 100 times too high for an option: divide it by the "
           "multiplier in a --profile";
  if (fits_scaled(0.01))
    return text +
           "; likely a bond priced per 100, or a price in pence, at 1/100: give a multiplier of 0.01 in "
           "--instruments";
  for (const int factor : {10, 1000}) {
    if (fits_scaled(factor))
      return text + "; likely a multiplier of " + std::to_string(factor) + ": give it in --instruments";
  }
  return text;
}

}  // namespace deltamatch
