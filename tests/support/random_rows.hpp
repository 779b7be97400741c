#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "deltamatch/settings.hpp"
#include "deltamatch/trade.hpp"

namespace deltamatch::test {

/// A row as a file would give it. The model and the engine each read the numbers for themselves.
struct TextRow {
  std::string action = "new";
  std::string id{}, ref{};
  /// Hours after `kFirstDay` began, and days after it.
  std::optional<int> hour{}, day{};
  std::string account{}, symbol{}, currency{}, side{}, quantity{}, price{}, fee{}, multiplier{}, effect{},
      lot{}, order{}, ratio{}, note{};
  friend bool operator==(const TextRow&, const TextRow&) = default;
};

constexpr Date kFirstDay = std::chrono::year(2026) / 5 / 11;

Trade to_trade(const TextRow& row);
std::vector<Trade> to_trades(std::span<const TextRow> rows);
std::string to_csv(std::span<const TextRow> rows);

/// Trades, edits, late rows, splits, expiries and resends, crowded into a few books and ids so that they
/// meet.
class RandomRows {
 public:
  explicit RandomRows(std::uint32_t seed);

  std::vector<TextRow> take(std::size_t count);
  /// Plain trades in time order.
  std::vector<TextRow> take_trades(std::size_t count);
  /// From 0 to `count - 1`.
  int below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }

  Settings settings;

 private:
  bool chance(int percent) { return below(100) < percent; }
  std::string pick(std::initializer_list<const char*> choices);
  std::string figure(int most, bool may_be_negative);
  std::string fresh_id();
  TextRow trade();
  TextRow odd_trade();
  TextRow edit();
  TextRow corporate_action();
  TextRow resend();

  std::mt19937 random_;
  int books_;
  int id_reuse_;
  int hour_ = 48;
  int ids_ = 0;
  int splits_ = 0;
  std::vector<TextRow> sent_;
};

}  // namespace deltamatch::test
