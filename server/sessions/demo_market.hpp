#pragma once

#include <fmt/format.h>

#include <array>
#include <random>
#include <string>

#include "deltamatch/trade.hpp"

namespace deltamatch {

struct DemoFill {
  static constexpr std::string_view kHeader =
      "id,time,account,symbol,currency,side,quantity,price,fee,strategy\n";

  [[nodiscard]] std::string line() const {
    return fmt::format("{},{},{},{},USD,{},{},{}e-2,{}e-2,{}\n", id, to_string(time), account, symbol,
                       buys ? "buy" : "sell", quantity, cents, fee_cents, strategy);
  }

  std::string id;
  Time time;
  std::string_view account, symbol, strategy;
  bool buys;
  int quantity, cents, fee_cents;
};

/// Prices that wander, and a desk that trades back towards a small long position. It is the same on every
/// run.
class DemoMarket {
 public:
  /// The first two are at one broker, and the rest at the other.
  static constexpr std::array<std::string_view, 4> kAccounts{"GROWTH", "GROWTH-HEDGE", "INCOME",
                                                             "INCOME-CASH"};
  static constexpr std::array<std::string_view, 8> kSymbols{"AAPL", "AMZN", "GOOG", "JPM",
                                                            "META", "MSFT", "WMT",  "XOM"};

  DemoFill fill(Time time) {
    const auto account = static_cast<std::size_t>(below(kAccounts.size()));
    const auto symbol = static_cast<std::size_t>(below(kSymbols.size()));
    int& position = positions_[account][symbol];
    const bool buys = below(900) > position;
    const int quantity = 10 * (1 + below(20));
    position += buys ? quantity : -quantity;
    drifts_[symbol] = std::clamp(drifts_[symbol] + below(61) - 28, -2000, 2000);
    return {fmt::format("F{}", ++fills_),
            time,
            kAccounts[account],
            kSymbols[symbol],
            below(3) == 0 ? "value" : "momentum",
            buys,
            quantity,
            cents(symbol),
            quantity / 2};
  }

  [[nodiscard]] int cents(std::size_t symbol) const {
    return 9000 + 3700 * static_cast<int>(symbol) + drifts_[symbol];
  }
  int below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }

 private:
  std::mt19937 random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the demo should look the same each time.
  std::array<std::array<int, kSymbols.size()>, kAccounts.size()> positions_{};
  std::array<int, kSymbols.size()> drifts_{};
  int fills_ = 0;
};

}  // namespace deltamatch
