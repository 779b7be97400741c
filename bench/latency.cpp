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

/// The design's own claim: a new trade costs far less than matching its account, or the day, again.
void compare_trade_with_account_and_day(const std::string& day) {
  constexpr std::size_t kTimed = 20'000;
  const std::vector<Trade> trades = trades_in(day);
  Engine engine;
  engine.subscribe([](const ChangeSet&) {});
  std::vector<double> new_trades;
  new_trades.reserve(trades.size());
  for (const Trade& trade : trades) new_trades.push_back(seconds_of([&] { engine.submit(trade); }));
  new_trades.erase(new_trades.begin(), new_trades.end() - kTimed);
  std::map<std::string, double> reloads;
  for (const Position& position : engine.positions()) reloads[position.account];
  double whole_day = 0;
  for (auto& [account, seconds] : reloads)
    whole_day += seconds = seconds_of([&, &name = account] { engine.reload(name); });
  std::vector<double> own_accounts;
  for (const Trade& trade : std::span(trades).last(kTimed)) own_accounts.push_back(reloads[trade.account]);

  const double trade = median(new_trades);
  fmt::print("\n| at the end of the day | µs | ÷ one trade |\n|---|--:|--:|\n");
  for (const auto& [what, seconds] : {std::pair("one new trade", trade),
                                      {"matching that trade's account again", median(own_accounts)},
                                      {"matching every account again", whole_day}})
    fmt::print("| {} | {:.1f} | {:.0f} |\n", what, seconds * kMicroseconds, seconds / trade);
}

struct BookShape {
  const char* name;
  std::function<bool(std::size_t number, std::mt19937& random)> is_buy;
};

/// One book with a subscriber. Each step returns the seconds that it took.
class TimedBook {
 public:
  explicit TimedBook(BookShape shape) : shape_(std::move(shape)) {
    engine_.subscribe([](const ChangeSet&) {});
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }

  double add_trade() {
    const std::size_t number = rows_++;
    const Trade trade{.id = std::to_string(number),
                      .time = Time(std::chrono::seconds(number)),
                      .account = "A",
                      .symbol = "K",
                      .side = shape_.is_buy(number, random_) ? Side::kBuy : Side::kSell,
                      .quantity = 100,
                      .price = 50 + number % 7,
                      .fee = 1};
    return seconds_of([&] { engine_.submit(trade); });
  }

  double edit(std::size_t number) {
    const Trade amendment{.action = Action::kAmend, .id = std::to_string(number), .price = ++amended_price_};
    return seconds_of([&] { engine_.submit(amendment); });
  }

  double reload() {
    return seconds_of([&] { engine_.reload("A"); });
  }

 private:
  BookShape shape_;
  std::mt19937 random_{1};
  Engine engine_;
  std::size_t rows_ = 0;
  int amended_price_ = 100;
};

double fill_and_time_the_last_trades(TimedBook& book, std::size_t rows) {
  std::vector<double> last(1000);
  while (book.rows() < rows - last.size()) book.add_trade();
  for (double& seconds : last) seconds = book.add_trade();
  return median(last);
}

void compare_trade_with_rematching(const BookShape& shape) {
  std::vector<double> in_small;
  std::vector<double> in_large;
  std::vector<double> reloads;
  for (int turn = 0; turn < 25; ++turn) {
    TimedBook small(shape);
    in_small.push_back(fill_and_time_the_last_trades(small, 10'000));
    for (int again = 0; again < 5; ++again) reloads.push_back(small.reload());
    TimedBook large(shape);
    in_large.push_back(fill_and_time_the_last_trades(large, 100'000));
  }
  const double trade = median(in_small);
  fmt::print("| {} | {:.2f} | {:.2f} | {:.2f} | {:.0f} | {:.0f} |\n", shape.name, trade * kMicroseconds,
             median(in_large) * kMicroseconds, median(in_large) / trade, median(reloads) * kMicroseconds,
             median(reloads) / trade);
}

struct EditCosts {
  double near_end, first_row, matching;
};

EditCosts time_edits(const BookShape& shape, std::size_t rows) {
  TimedBook book(shape);
  while (book.rows() < rows) book.add_trade();
  // The book grows between edits, so that they fall at every distance from a saved state.
  std::vector<double> near_end(1024);
  for (double& seconds : near_end) {
    seconds = book.edit(book.rows() - 100);
    book.add_trade();
  }
  std::vector<double> first_row(9);
  std::vector<double> matching(9);
  for (std::size_t turn = 0; turn < first_row.size(); ++turn) {
    first_row[turn] = book.edit(0);
    matching[turn] = book.reload();
  }
  return {median(near_end), median(first_row), median(matching)};
}

void compare_edits(const BookShape& shape) {
  const EditCosts small = time_edits(shape, 10'000);
  const EditCosts large = time_edits(shape, 1'000'000);
  fmt::print("| {} | {:.0f} | {:.0f} | {:.2f} | {:.0f} | {:.0f} | {:.2f} |\n", shape.name,
             small.near_end * kMicroseconds, large.near_end * kMicroseconds, large.near_end / small.near_end,
             large.first_row * 1e3, large.matching * 1e3, large.first_row / large.matching);
}

}  // namespace
}  // namespace deltamatch

int main(int argc, char** argv) try {
  using namespace deltamatch;
  fmt::print(
      "| day | median, µs | p99 | p99.9 | longest | longest in every pass |\n|---|--:|--:|--:|--:|--:|\n");
  for (const char* day : std::span(argv + 1, argv + argc)) time_each_trade(day);
  if (argc > 1) compare_trade_with_account_and_day(argv[1]);

  const std::vector<BookShape> shapes{
      {"about 5 lots open", [](std::size_t number, auto&) { return number < 5 || number % 2 == 0; }},
      {"sides at random", [](std::size_t, auto& random) { return random() % 2 == 0; }},
      {"every lot open", [](std::size_t, auto&) { return true; }}};
  fmt::print(
      "\n| book | a trade in 10,000 rows, µs | in 100,000 | ratio | `reload` of 10,000, µs | `reload` ÷ a "
      "trade |\n"
      "|---|--:|--:|--:|--:|--:|\n");
  for (const BookShape& shape : shapes) compare_trade_with_rematching(shape);

  fmt::print(
      "\n| book | an edit 100 rows from the end of 10,000, µs | of 1,000,000 | ratio "
      "| to the first of 1,000,000, ms | `reload`, ms | ratio |\n|---|--:|--:|--:|--:|--:|--:|\n");
  for (const BookShape& shape : shapes) compare_edits(shape);
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
