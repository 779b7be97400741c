#include <random>

#include "tests/support/day.hpp"
#include "tests/support/mirror.hpp"

namespace deltamatch::test {
namespace {

/// One book that holds hundreds of lots at few prices, and changes near its end.
class CrowdedBook {
 public:
  explicit CrowdedBook(std::uint32_t seed) : random_(seed), names_lots_(seed % 2 == 0) {}

  Trade next_trade() {
    ++count_;
    const bool opening = count_ < 300;
    Trade trade{.id = std::to_string(count_),
                .time = Time(std::chrono::seconds(count_ - (below(10) == 0 ? below(60) : 0))),
                .account = "A",
                .symbol = "K",
                .side = opening || below(5) < 3 ? Side::kBuy : Side::kSell,
                .quantity = 1 + below(9),
                .price = 10 + below(4),
                .fee = 1};
    // Unmatched closes, and lots on both sides, crowd even a book that pools its lots.
    if (opening && count_ % 2 == 0) trade.effect = Effect::kClose;
    if (!opening && below(20) == 0) trade.effect = Effect::kOpen;
    if (!opening && names_lots_ && below(4) == 0) trade.lot = std::to_string(1 + below(count_));
    return trade;
  }

  Trade next_change() {
    const std::string id = std::to_string(count_ - below(below(10) == 0 ? count_ : 60));
    switch (below(40)) {
      case 0:
        return {.action = Action::kSplit, .time = now(), .symbol = "K", .ratio = Ratio{2, 1}};
      case 1:
        return {.action = Action::kExpire, .time = now(), .account = "A", .symbol = "K", .quantity = 7};
      case 2:
      case 3:
        return {.action = Action::kCancel, .id = id};
      default:
        if (below(3) != 0) return next_trade();
        return {.action = Action::kAmend, .id = id, .quantity = 1 + below(9), .price = 10 + below(4)};
    }
  }

 private:
  int below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }
  [[nodiscard]] Time now() const { return Time(std::chrono::seconds(count_)); }

  std::mt19937 random_;
  bool names_lots_;
  int count_ = 0;
};

TEST_SUITE("engine") {
  TEST_CASE("taking back a crowded book's last rows gives what a reload gives") {
    for (std::uint32_t seed = 0; seed < 10; ++seed) {
      CAPTURE(seed);
      const Settings settings{.method = static_cast<Method>(seed / 2)};
      CrowdedBook book(seed);
      Engine engine(settings);
      Engine reloaded(settings);
      Mirror heard;
      engine.subscribe([&](const ChangeSet& changes) { heard.apply(changes.unmatched); });
      for (int turn = 0; turn < 600; ++turn) {
        const Trade row = turn < 300 ? book.next_trade() : book.next_change();
        engine.submit(row);
        reloaded.submit(row);
        if (turn < 300 || turn % 4 != 0) continue;
        reloaded.reload("A");
        REQUIRE((engine.unmatched() == reloaded.unmatched()));
        REQUIRE((engine.positions() == reloaded.positions()));
        REQUIRE((heard.rows == by_seq(engine.unmatched())));
      }
    }
  }

  TEST_CASE("an edit near the end of a book visits none of its older lots") {
    std::vector<Trade> buys;
    buys.reserve(20'000);
    for (int number = 0; number < 20'000; ++number)
      buys.push_back({.id = std::to_string(number),
                      .time = Time(std::chrono::seconds(number)),
                      .symbol = "K",
                      .side = Side::kBuy,
                      .quantity = 1,
                      .price = 10});
    Engine engine;
    engine.submit(buys);
    const Work before = engine.work();
    engine.submit(Trade{.action = Action::kAmend, .id = "19900", .price = 11});
    CHECK(engine.work().rows - before.rows == 100);
    CHECK(engine.work().lots - before.lots == 100);
    CHECK(engine.unmatched().at(19'900).price == 11);
  }
}

}  // namespace
}  // namespace deltamatch::test
