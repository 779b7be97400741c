#pragma once

#include <string>

#include "engine/rows/remarks.hpp"

namespace deltamatch {

/// Compares a trade with the amount that its row states. This only decides whether to warn, so it works in
/// floating point.
class AmountCheck {
 public:
  /// `trade` has a side, a quantity and a price.
  AmountCheck(const TradeView& trade, Decimal multiplier, const StatedAmount& stated);

  [[nodiscard]] bool fits() const { return fits_scaled(1); }
  /// Whether the amount clearly has the trade's fee in it, with this sign.
  [[nodiscard]] bool shows_fee_as(Decimal fee) const;
  /// Both figures, and the likely cause if a simple factor explains them.
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] bool fits_scaled(double factor) const;
  [[nodiscard]] double miss(double factor, double fee) const;
  [[nodiscard]] double slack(double factor) const;

  const TradeView& trade_;
  Decimal multiplier_;
  const StatedAmount& stated_;
  double worth_;
};

}  // namespace deltamatch
