// What one more trade or edit costs, and whether awkward shapes of input stay near linear.
#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "deltamatch/replay.hpp"

namespace deltamatch {
namespace {

template <class Step>
double seconds_of(Step step) {
  const auto began = std::chrono::steady_clock::now();
  step();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Five buys, then sells and buys in turn, so that about five lots stay open.
Trade desk_trade(std::size_t number, const char* symbol = "K") {
  return {.id = std::to_string(number),
          .time = Time(std::chrono::seconds(number)),
          .account = "A",
          .symbol = symbol,
          .side = number < 5 || number % 2 == 0 ? Side::kBuy : Side::kSell,
          .quantity = 100,
          .price = 50 + number % 7,
          .fee = 1};
}

void one_more_trade(std::size_t rows) {
  constexpr std::size_t kTrades = 1000;
  Engine engine;
  for (std::size_t number = 0; number < rows; ++number) engine.submit(desk_trade(number));
  engine.submit(desk_trade(0, "other"));

  std::vector<double> reloads(21);
  for (double& seconds : reloads) seconds = seconds_of([&] { engine.reload("A"); });

  const Work before_trades = engine.work();
  std::vector<double> trades;
  for (std::size_t number = rows; number < rows + kTrades; ++number) {
    const Trade trade = desk_trade(number);
    trades.push_back(seconds_of([&] { engine.submit(trade); }));
  }

  const Work before_edits = engine.work();
  std::vector<double> edits;
  for (std::size_t number = 0; number < kTrades; ++number) {
    const Trade edit{.action = Action::kAmend, .id = std::to_string(rows + number), .price = 1};
    edits.push_back(seconds_of([&] { engine.submit(edit); }));
  }
  fmt::print("| {} | {:.2f} | {:.0f} | {:.0f}× | {:.1f} | {:.0f} | {:.0f} |\n", rows, median(trades) * 1e6,
             median(reloads) * 1e6, median(reloads) / median(trades),
             static_cast<double>(before_edits.lots - before_trades.lots) / (kTrades / 2.0),
             median(edits) * 1e6, static_cast<double>(engine.work().books - before_edits.books) / kTrades);
}

struct Shape {
  std::string name;
  Method method;
  /// The cells from `action` to `lot` of row `n` in a file of `rows`.
  std::function<std::string(std::size_t n, std::size_t rows)> row;
};

std::string time_at(std::size_t microseconds) {
  return to_string(Time(std::chrono::microseconds(microseconds)));
}

std::size_t scrambled(std::size_t n, std::size_t rows) {
  return n * 611'953 % rows;
}

std::string lots_then_closes(std::size_t n, std::size_t rows) {
  return fmt::format(",{},,{},A,K,{},10,{},", n, time_at(n), n < rows / 2 ? "buy" : "sell",
                     1 + scrambled(n, rows));
}

std::vector<Shape> shapes() {
  std::vector<Shape> all;
  for (const Method method : {Method::kFifo, Method::kLifo, Method::kHifo, Method::kLofo, Method::kAverage}) {
    all.push_back({fmt::format("half open lots in one book, half close them: {}", to_string(method)), method,
                   lots_then_closes});
  }
  all.push_back({"the same, each close naming its lot", Method::kFifo, [](std::size_t n, std::size_t rows) {
                   return lots_then_closes(n, rows) +
                          (n < rows / 2 ? "" : std::to_string(scrambled(n, rows / 2)));
                 }});
  all.push_back({"one book, in random time order", Method::kFifo, [](std::size_t n, std::size_t rows) {
                   return fmt::format(",{},,{},A,K,{},10,5,", n, time_at(scrambled(n, rows)),
                                      n % 3 == 0 ? "buy" : "sell");
                 }});
  all.push_back(
      {"one id, in every account and symbol", Method::kFifo, [](std::size_t n, std::size_t /*rows*/) {
         return fmt::format(",7,,{},A{},K{},buy,10,5,", time_at(n), n / 1000, n % 1000);
       }});
  all.push_back({"one id: busts, and then their trades", Method::kFifo, [](std::size_t n, std::size_t rows) {
                   return n < rows / 2 ? fmt::format("cancel,7,,,A{},,,,,", n)
                                       : fmt::format(",7,,{},A{},K,buy,10,5,", time_at(n), n - rows / 2);
                 }});
  all.push_back(
      {"one id: a trade, amended again and again", Method::kFifo, [](std::size_t n, std::size_t /*rows*/) {
         return n == 0 ? fmt::format(",7,,{},A,K,buy,10,5,", time_at(0))
                       : fmt::format("amend,7,,,,,,,{},", n);
       }});
  all.push_back(
      {"one id: a trade, resent again and again", Method::kFifo,
       [](std::size_t n, std::size_t /*rows*/) { return fmt::format(",7,,{},A,K,buy,10,5,", time_at(n)); }});
  return all;
}

double replay_seconds(const Shape& shape, std::size_t rows, const std::string& path) {
  {
    auto file = fmt::output_file(path);
    file.print("action,id,ref,time,account,symbol,side,quantity,price,lot\n");
    for (std::size_t n = 0; n < rows; ++n) file.print("{}\n", shape.row(n, rows));
  }
  std::vector<double> runs(3);
  for (double& seconds : runs) {
    Engine engine({.method = shape.method});
    seconds = seconds_of([&] {
      if (!replay(engine, {path}, {.threads = 2}).rejects.empty())
        throw std::runtime_error("rows were rejected: " + shape.name);
    });
  }
  std::filesystem::remove(path);
  return median(runs);
}

}  // namespace
}  // namespace deltamatch

int main(int /*argc*/, char** argv) try {
  using namespace deltamatch;
  fmt::print(
      "| rows in the account | a trade, µs | `reload`, µs | the trade is cheaper by | lots visited by a "
      "close of one | an edit "
      "in the last 1,000 rows, µs | books visited by an edit |\n|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const std::size_t rows : {10'000U, 100'000U}) one_more_trade(rows);

  fmt::print("\n| shape | 200,000 rows, s | 2,000,000 rows, s | ratio |\n|---|--:|--:|--:|\n");
  const std::string path = std::string(argv[0]) + ".csv";
  for (const Shape& shape : shapes()) {
    const double small = replay_seconds(shape, 200'000, path);
    const double large = replay_seconds(shape, 2'000'000, path);
    fmt::print("| {} | {:.3f} | {:.2f} | {:.0f} |\n", shape.name, small, large, large / small);
  }
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
