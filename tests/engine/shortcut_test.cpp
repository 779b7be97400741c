#include <random>

#include "tests/support/day.hpp"

namespace deltamatch::test {
namespace {

/// An engine that has a subscriber puts every book through the matcher.
Engine without_shortcuts() {
  Engine engine;
  engine.subscribe([](const ChangeSet& /*changes*/) {});
  return engine;
}

std::vector<Trade> netting_day(std::uint32_t seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned count) { return static_cast<int>(random() % count); };
  // Short figures, or fine ones that make fee shares and P&L round.
  const int places = seed % 3 == 0 ? 9 : 2;
  const auto figure = [&](unsigned most) {
    return Decimal(std::to_string(1 + below(most)) + "e-" + std::to_string(below(4) == 0 ? places : 0));
  };
  std::vector<Trade> rows;
  for (int number = 0; number < 300; ++number) {
    const Time time = Time() + std::chrono::seconds(number / 2 - (below(10) == 0 ? below(100) : 0));
    Trade row{.id = "t" + std::to_string(number),
              .time = time,
              .symbol = std::string(1, static_cast<char>('K' + below(4))),
              .side = below(2) == 0 ? Side::kBuy : Side::kSell,
              .quantity = figure(below(8) == 0 ? 900 : 40),
              .price = figure(5000) - 3};
    if (below(4) != 0) row.fee = figure(700) - 1;
    if (row.symbol == "N") row.multiplier = Decimal("2.5");
    if (const int kind = below(30); kind < 3) {
      const std::string earlier = "t" + std::to_string(below(static_cast<unsigned>(number) + 3));
      row = kind == 0 ? Trade{.action = Action::kCancel, .ref = earlier}
            : kind == 1
                ? Trade{.action = Action::kAmend, .ref = earlier, .side = row.side, .quantity = row.quantity}
                : Trade{.action = Action::kAmend, .ref = earlier, .time = time};
    }
    rows.push_back(row);
  }
  return rows;
}

void require_same_tables(const Engine& quick, const Engine& routine) {
  REQUIRE((quick.unmatched() == routine.unmatched()));
  REQUIRE((quick.positions() == routine.positions()));
  REQUIRE((quick.matches() == routine.matches()));
}

TEST_SUITE("engine") {
  TEST_CASE("a book that finds its lots without pairing has the matcher's tables, and goes on as it would") {
    for (std::uint32_t seed = 1; seed <= 150; ++seed) {
      CAPTURE(seed);
      const std::vector<Trade> day = netting_day(seed);
      Engine quick;
      Engine routine = without_shortcuts();
      for (Engine* engine : {&quick, &routine}) engine->submit(std::span(day).first(280));
      REQUIRE(quick.work().lots == 0);
      REQUIRE(routine.work().lots > 100);
      require_same_tables(quick, routine);
      for (Engine* engine : {&quick, &routine}) engine->submit(std::span(day).subspan(280));
      require_same_tables(quick, routine);
    }
  }

  TEST_CASE("no row takes the shortcut away from another book") {
    Day day(
        "action,id,ref,time,symbol,side,quantity,price,multiplier,ratio\n"
        "cancel,c,nobody,,,,,,,\n"
        "split,s,,@01,OTHER,,,,,2:1\n"
        "new,a,,@02,K,buy,10,5,100,\n"
        "new,b,,@03,K,sell,4,6,100,\n",
        {.multipliers = {{"ES*", 50}}});
    CHECK(day.engine.work().lots == 0);
    CHECK(day.matches() == "a,b,4,400");
  }
}

}  // namespace
}  // namespace deltamatch::test
