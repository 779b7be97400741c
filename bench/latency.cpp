// What one trade or one edit costs in the library: bench_latency DAY...
#include <fmt/format.h>

#include <filesystem>
#include <random>

#include "bench/timing.hpp"
#include "deltamatch/replay.hpp"

namespace deltamatch {
namespace {

constexpr double kMicroseconds = 1e6;

std::vector<Trade> trades_in(const std::string& day) {
  Engine engine;
  replay(engine, {day});
  std::vector<Trade> trades = engine.daily();
  std::ranges::sort(trades, {}, &Trade::seq);
  return trades;
}

/// The machine pauses too, but not at the same trade in every pass: the least of each trade's times is its
/// own.
void time_each_trade(const std::string& day) {
  const std::vector<Trade> trades = trades_in(day);
  std::vector<double> times(trades.size());
  std::vector<double> least(trades.size(), 1);
  for (int pass = 0; pass < 3; ++pass) {
    Engine engine;
    for (std::size_t at = 0; at < trades.size(); ++at) {
      times[at] = seconds_of([&] { engine.submit(trades[at]); });
      least[at] = std::min(least[at], times[at]);
    }
  }
  fmt::print("| {} |", std::filesystem::path(day).stem().string());
  for (const double share : {0.5, 0.99, 0.999, 1.0})
    fmt::print(" {:.1f} |", quantile(times, share) * kMicroseconds);
  fmt::print(" {:.1f} |\n", quantile(least, 1) * kMicroseconds);
}

struct BookShape {
  const char* name;
  std::function<bool(std::size_t number, std::mt19937& random)> is_buy;
};

struct EditCosts {
  double trade, near_end, first_row, matching;
};

EditCosts time_edits(const BookShape& shape, std::size_t rows) {
  std::mt19937 random(1);
  const auto trade_of = [&](std::size_t number) {
    return Trade{.id = std::to_string(number),
                 .time = Time(std::chrono::seconds(number)),
                 .account = "A",
                 .symbol = "K",
                 .side = shape.is_buy(number, random) ? Side::kBuy : Side::kSell,
                 .quantity = 100,
                 .price = 50 + number % 7,
                 .fee = 1};
  };
  Engine engine;
  engine.subscribe([](const ChangeSet&) {});
  std::vector<double> trades(rows);
  for (std::size_t number = 0; number < rows; ++number) {
    const Trade trade = trade_of(number);
    trades[number] = seconds_of([&] { engine.submit(trade); });
  }
  auto edit = [&, price = 100](std::size_t number) mutable {
    const Trade amendment{.action = Action::kAmend, .id = std::to_string(number), .price = ++price};
    return seconds_of([&] { engine.submit(amendment); });
  };
  // The book grows between edits, so that they fall at every distance from a saved state.
  std::vector<double> near_end(1024);
  for (double& seconds : near_end) {
    seconds = edit(rows - 100);
    engine.submit(trade_of(rows++));
  }
  std::vector<double> first_row(9);
  std::vector<double> matching(9);
  for (std::size_t turn = 0; turn < first_row.size(); ++turn) {
    first_row[turn] = edit(0);
    matching[turn] = seconds_of([&] { engine.reload("A"); });
  }
  return {median(trades), median(near_end), median(first_row), median(matching)};
}

void compare_edits(const BookShape& shape) {
  const EditCosts small = time_edits(shape, 10'000);
  const EditCosts large = time_edits(shape, 1'000'000);
  fmt::print("| {} | {:.1f} | {:.0f} | {:.0f} | {:.2f} | {:.0f} | {:.0f} | {:.2f} |\n", shape.name,
             large.trade * kMicroseconds, small.near_end * kMicroseconds, large.near_end * kMicroseconds,
             large.near_end / small.near_end, large.first_row * 1e3, large.matching * 1e3,
             large.first_row / large.matching);
}

}  // namespace
}  // namespace deltamatch

int main(int argc, char** argv) try {
  using namespace deltamatch;
  fmt::print(
      "| day | median, µs | p99 | p99.9 | longest | longest in every pass |\n|---|--:|--:|--:|--:|--:|\n");
  for (const char* day : std::span(argv + 1, argv + argc)) time_each_trade(day);

  fmt::print(
      "\n| book | a trade, µs | an edit 100 rows from the end of 10,000, µs | of 1,000,000 | ratio "
      "| to the first of 1,000,000, ms | `reload`, ms | ratio |\n|---|--:|--:|--:|--:|--:|--:|--:|\n");
  compare_edits(
      {"about 5 lots open", [](std::size_t number, auto&) { return number < 5 || number % 2 == 0; }});
  compare_edits({"sides at random", [](std::size_t, auto& random) { return random() % 2 == 0; }});
  compare_edits({"every lot open", [](std::size_t, auto&) { return true; }});
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
