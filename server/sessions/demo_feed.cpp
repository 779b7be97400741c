#include "server/sessions/demo_feed.hpp"

#include <fmt/format.h>

#include <random>

namespace deltamatch {
namespace {

constexpr std::array kAccounts{"ALPHA", "BASIS", "CARRY", "DELTA1", "EVENT", "FLOW"};
constexpr std::array kSymbols{"AAPL", "AMZN", "GOOG", "JPM", "META", "MSFT", "NVDA", "TSLA", "WMT", "XOM"};

class Desk {
 public:
  std::string next_rows() {
    std::string rows = "action,id,ref,time,account,symbol,currency,side,quantity,price,fee,venue\n";
    for (int count = 5 + below(40); count > 0; --count) rows += fill();
    const int recent = std::max(1, fills_ - below(500));
    if (below(10) == 0) rows += fmt::format("amend,C{},F{},,,,,,,,0.25,\n", fills_, recent);
    if (below(40) == 0) rows += fmt::format("cancel,B{},F{},,,,,,,,,\n", fills_, recent);
    // The bust of a fill that is yet to come stays pending for a while.
    if (ticks_ % 300 == 0) rows += fmt::format("cancel,P{},F{},,,,,,,,,\n", fills_, fills_ + 10'000);
    if (ticks_++ % 600 == 0) rows += fmt::format("new,R{},,{},FLOW,XOM,USD,buy,100,TBD,,\n", fills_, now());
    return rows;
  }

 private:
  int below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }
  static std::string now() {
    return to_string(std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()) +
                     std::chrono::nanoseconds());
  }

  /// A desk trades back towards flat, which is why few rows stay unmatched.
  std::string fill() {
    const auto account = static_cast<std::size_t>(below(kAccounts.size()));
    const auto symbol = static_cast<std::size_t>(below(kSymbols.size()));
    int& position = positions_[account][symbol];
    const bool buys = below(12'000) - 6000 > position;
    const int quantity = 10 * (1 + below(20));
    position += buys ? quantity : -quantity;
    drifts_[symbol] = std::clamp(drifts_[symbol] + below(11) - 5, -2000, 2000);
    const int cents = 9000 + 3700 * static_cast<int>(symbol) + drifts_[symbol];
    return fmt::format("new,F{},,{},{},{},USD,{},{},{}e-2,{}e-3,{}\n", ++fills_, now(), kAccounts[account],
                       kSymbols[symbol], buys ? "buy" : "sell", quantity, cents, 5 * quantity,
                       below(3) == 0 ? "XNYS" : "XNAS");
  }

  std::mt19937 random_{std::random_device()()};
  std::array<std::array<int, kSymbols.size()>, kAccounts.size()> positions_{};
  std::array<int, kSymbols.size()> drifts_{};
  int fills_ = 0;
  int ticks_ = 0;
};

}  // namespace

void run_demo_feed(Live& live) {
  const Reading reading;
  Desk desk;
  Rows run;
  live.sources.set("demo", Sources::State::kUp);
  do {
    const std::string rows = desk.next_rows();
    MemoryBytes bytes(rows);
    for (RowReader file("demo", bytes, reading, live.reading_settings); file.read(run);)
      live.take("demo", {&run, 1});
    live.sources.heard_from("demo");
  } while (live.stop.sleep_for(std::chrono::milliseconds(100)));
}

}  // namespace deltamatch
