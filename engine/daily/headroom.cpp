#include "engine/daily/headroom.hpp"

namespace deltamatch {
namespace {

constexpr std::uint64_t kMost = ~std::uint64_t{0};
constexpr std::uint64_t kLimit = 10'000'000'000'000'000'000U;

std::uint64_t sum(std::uint64_t left, std::uint64_t right) {
  return __builtin_add_overflow(left, right, &left) ? kMost : left;
}

std::uint64_t product(std::uint64_t left, std::uint64_t right) {
  return __builtin_mul_overflow(left, right, &left) ? kMost : left;
}

std::uint64_t ceiling(Decimal value) {
  if (value == 1) return 1;
  const Int128 whole = (abs(value).units() + Decimal::kUnitsPerOne - 1) / Decimal::kUnitsPerOne;
  return static_cast<std::uint64_t>(std::min<Int128>(whole, kMost));
}

std::uint64_t ceiling_of_nanos(std::int64_t nanos) {
  const auto bits = static_cast<std::uint64_t>(nanos);
  return ((nanos < 0 ? -bits : bits) + 999'999'999) / 1'000'000'000;
}

/// The factor of `scope` that a split raises, and the split's ratio with its larger side first.
std::pair<Decimal&, Ratio> raised_by(Magnification& scope, const Ratio& ratio) {
  if (ratio.new_shares >= ratio.old_shares) return {scope.quantity, ratio};
  return {scope.price, {ratio.old_shares, ratio.new_shares}};
}

}  // namespace

void Turnover::add(const Row& trade, Decimal multiplier) {
  const std::uint64_t size =
      trade.wide ? ceiling(trade.figures().quantity) : ceiling_of_nanos(trade.quantity);
  const std::uint64_t price = trade.wide ? ceiling(trade.figures().price) : ceiling_of_nanos(trade.price);
  const std::uint64_t fee = trade.wide ? ceiling(trade.figures().fee) : ceiling_of_nanos(trade.fee);
  const std::uint64_t contract = ceiling(multiplier);
  quantity = sum(quantity, size);
  amount = sum(sum(amount, fee), product(product(size, price), contract));
  highest_price = std::max(highest_price, price);
  highest_multiplier = std::max(highest_multiplier, contract);
}

std::optional<Magnification> Magnification::with(const TradeView& action) const {
  Magnification next = *this;
  if (action.action == Action::kExpire || !action.ratio) {
    next.highest_expiry_price = std::max(highest_expiry_price, ceiling(action.price.value_or(0)));
    return next;
  }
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

bool has_headroom(const Turnover& book, const Magnification& own_account, const Magnification& all_accounts) {
  const std::uint64_t quantity =
      product(book.quantity, product(ceiling(own_account.quantity), ceiling(all_accounts.quantity)));
  const std::uint64_t price =
      product(book.highest_price, product(ceiling(own_account.price), ceiling(all_accounts.price)));
  const std::uint64_t expiry_price =
      std::max(own_account.highest_expiry_price, all_accounts.highest_expiry_price);
  const std::uint64_t expiry_worth = product(product(quantity, expiry_price), book.highest_multiplier);
  return std::max({quantity, price, book.amount, expiry_worth}) < kLimit;
}

}  // namespace deltamatch
