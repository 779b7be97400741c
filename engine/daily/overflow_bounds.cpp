#include "engine/daily/overflow_bounds.hpp"

namespace deltamatch {
namespace {

constexpr std::uint64_t kMost = ~std::uint64_t{0};
constexpr std::uint64_t kLimit = 10'000'000'000'000'000'000U;
/// Rounding a price by 10^-18 moves a lot's worth by that times its quantity and multiplier, and likewise
/// rounding a quantity. Below this, a rounding for every row that memory can hold still adds up to under the
/// limit.
constexpr UInt128 kRoundingLimit = UInt128{kLimit} * 100'000'000;

std::uint64_t ceiling(Decimal value) {
  if (value == 1) return 1;
  const Int128 whole = (abs(value).units() + Decimal::kUnitsPerOne - 1) / Decimal::kUnitsPerOne;
  return static_cast<std::uint64_t>(std::min<Int128>(whole, kMost));
}

/// The factor of `scope` that a split raises, and the split's ratio with its larger side first.
std::pair<Decimal&, Ratio> raised_by(Magnification& scope, const Ratio& ratio) {
  if (ratio.new_shares >= ratio.old_shares) return {scope.quantity, ratio};
  return {scope.price, {ratio.old_shares, ratio.new_shares}};
}

}  // namespace

void Turnover::add_any(const Figures& figures, Decimal multiplier) {
  add_bounds(ceiling(figures.quantity), ceiling(figures.price), ceiling(figures.fee), ceiling(multiplier));
}

std::optional<Magnification> Magnification::with(const TradeView& action) const {
  Magnification next = *this;
  if (action.action == Action::kExpire)
    next.highest_expiry_price = std::max(highest_expiry_price, ceiling(action.price.value_or(0)));
  if (action.action != Action::kSplit || !action.ratio) return next;
  const auto [factor, ratio] = raised_by(next, *action.ratio);
  const auto raised = try_scale(factor, ratio.new_shares, ratio.old_shares);
  if (!raised) return std::nullopt;
  factor = *raised;
  return next;
}

Magnification Magnification::without(const TradeView& action) const {
  Magnification next = *this;
  if (action.action == Action::kSplit && action.ratio) {
    const auto [factor, ratio] = raised_by(next, *action.ratio);
    factor = scale(factor, ratio.old_shares, ratio.new_shares);
  }
  return next;
}

bool cannot_overflow(const Turnover& book, const MultiplierRange& multipliers,
                     const Magnification& own_account, const Magnification& all_accounts) {
  const auto spread = multipliers.lowest == multipliers.highest
                          ? Decimal(1)
                          : try_scale(1, multipliers.highest, multipliers.lowest);
  if (!spread) return false;
  const std::uint64_t quantity = saturating_multiply(
      book.quantity, saturating_multiply(ceiling(own_account.quantity), ceiling(all_accounts.quantity)));
  const std::uint64_t price =
      saturating_multiply(saturating_multiply(book.highest_price, ceiling(*spread)),
                          saturating_multiply(ceiling(own_account.price), ceiling(all_accounts.price)));
  const std::uint64_t expiry_price =
      std::max(own_account.highest_expiry_price, all_accounts.highest_expiry_price);
  const std::uint64_t expiry_worth =
      saturating_multiply(saturating_multiply(quantity, expiry_price), book.highest_multiplier);
  return std::max({quantity, price, book.amount, expiry_worth}) < kLimit &&
         UInt128{std::max(quantity, price)} * book.highest_multiplier < kRoundingLimit;
}

}  // namespace deltamatch
