#include "deltamatch/engine.hpp"

#include <doctest/doctest.h>

#include <stdexcept>

namespace deltamatch::test {
namespace {

Trade fill(int number, Side side, Decimal quantity, const char* symbol = "K") {
  return {.id = std::to_string(number),
          .time = Time(std::chrono::seconds(number)),
          .account = "A",
          .symbol = symbol,
          .side = side,
          .quantity = quantity,
          .price = 10};
}

template <class Step>
Work work_of(const Engine& engine, Step step) {
  const Work before = engine.work();
  step();
  const Work after = engine.work();
  return {after.books - before.books, after.reloads - before.reloads, after.rows - before.rows,
          after.lots - before.lots};
}

TEST_SUITE("engine") {
  TEST_CASE("a prepared batch shows nowhere until it is applied") {
    Engine engine;
    const std::vector<Trade> batch{
        fill(1, Side::kBuy, 1), {.action = Action::kCancel, .id = "9"}, fill(2, Side::kBuy, 0)};
    {
      const Prepared refused = engine.prepare(batch);
      CHECK(refused.receipt().accepted == 2);
      CHECK(to_string(refused.receipt().rejects.at(0)) == "row 3: quantity \"0\": must be above zero");
      CHECK(engine.version() + engine.daily().size() + engine.pending().size() + engine.positions().size() ==
            0);
      CHECK_THROWS_AS(engine.submit(batch), std::logic_error);
    }
    CHECK(engine.apply(engine.prepare(batch)).version == 2);
    CHECK(engine.unmatched().size() == 1);
    CHECK_THROWS_AS(Engine().apply(engine.prepare(batch)), std::logic_error);
  }

  TEST_CASE("subscribers hear the net difference of a batch, and nothing of a reload") {
    Engine engine;
    std::vector<ChangeSet> heard;
    const auto subscription = engine.subscribe([&](const ChangeSet& changes) { heard.push_back(changes); });
    engine.submit(std::vector{fill(1, Side::kBuy, 5), fill(2, Side::kSell, 5), fill(3, Side::kBuy, 2)});
    engine.reload("A");
    REQUIRE(heard.size() == 1);
    CHECK(heard[0].version == 3);
    CHECK(heard[0].trades.size() == 3);
    REQUIRE(heard[0].unmatched.size() == 1);
    CHECK((heard[0].unmatched[0].after == engine.unmatched().at(0)));
    engine.unsubscribe(subscription);
    engine.submit(fill(4, Side::kBuy, 1));
    CHECK(heard.size() == 1);
  }

  TEST_CASE("a subscriber that fails costs the others nothing") {
    Engine engine;
    int heard = 0;
    engine.subscribe([&](const ChangeSet&) { engine.submit(fill(2, Side::kBuy, 1)); });
    engine.subscribe([&](const ChangeSet&) { ++heard; });
    CHECK_THROWS_AS(engine.submit(fill(1, Side::kBuy, 1)), std::logic_error);
    CHECK(heard == 1);
    CHECK(engine.version() == 1);
  }

  TEST_CASE("attributes come back on the row, whichever batch named them first") {
    Engine engine;
    std::vector trades{fill(1, Side::kBuy, 1), fill(2, Side::kBuy, 1), fill(3, Side::kBuy, 1)};
    trades[0].attributes = {{"venue", "X"}};
    trades[1].attributes = {{"desk", "D"}, {"venue", "Y"}};
    trades[2].attributes = {{"price", "1"}};
    for (const Trade& trade : trades) engine.submit(trade);
    engine.submit(Trade{.action = Action::kAmend, .id = "1", .attributes = {{"desk", "E"}}});
    const auto rows = engine.unmatched({.account = "A", .symbol = "K"});
    REQUIRE(rows.size() == 2);
    CHECK((rows[0].attributes == decltype(Trade::attributes){{"desk", "E"}, {"venue", "X"}}));
    CHECK((rows[1].attributes == trades[1].attributes));
    CHECK(engine.unmatched({.symbol = "L"}).empty());
  }

  TEST_CASE("a trade visits only the lots that it closes, and an edit only the end of its own book") {
    Engine engine;
    std::vector<Trade> history{fill(0, Side::kBuy, 1, "other")};
    for (int number = 1; number <= 10'000; ++number)
      history.push_back(fill(number, number % 2 == 0 && number > 6 ? Side::kSell : Side::kBuy, 1));
    engine.submit(history);

    const Work trade = work_of(engine, [&] { engine.submit(fill(10'001, Side::kSell, 2)); });
    CHECK(std::array{trade.books, trade.reloads, trade.rows, trade.lots} ==
          std::array<std::uint64_t, 4>{1, 0, 1, 2});
    const Work edit =
        work_of(engine, [&] { engine.submit(Trade{.action = Action::kAmend, .id = "9900", .price = 11}); });
    CHECK(edit.books == 1);
    CHECK(edit.rows < 400);
    CHECK(work_of(engine, [&] { engine.reload("A"); }).rows == 10'002);
  }
}

}  // namespace
}  // namespace deltamatch::test
