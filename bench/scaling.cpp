// Whether awkward shapes of input stay near linear.
#include <fmt/format.h>
#include <fmt/os.h>

#include <filesystem>

#include "bench/timing.hpp"
#include "deltamatch/replay.hpp"

namespace deltamatch {
namespace {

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
  fmt::print("| shape | 200,000 rows, s | 2,000,000 rows, s | ratio |\n|---|--:|--:|--:|\n");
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
