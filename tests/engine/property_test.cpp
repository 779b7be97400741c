#include <map>

#include "tests/support/day.hpp"
#include "tests/support/fraction.hpp"
#include "tests/support/mirror.hpp"
#include "tests/support/table_lines.hpp"

namespace deltamatch::test {
namespace {

void run_against_model(std::uint32_t seed, std::size_t batches, int largest_batch) {
  CAPTURE(seed);
  RandomRows random(seed);
  Engine engine(random.settings);
  Model model(random.settings);
  Mirror unmatched;
  Mirror trades;
  engine.subscribe([&](const ChangeSet& changes) {
    unmatched.apply(changes.unmatched);
    trades.apply(changes.trades);
  });
  for (std::size_t turn = 0; turn < batches; ++turn) {
    // A refused batch must leave no trace in what follows.
    if (random.below(4) == 0) static_cast<void>(engine.prepare(to_trades(random.take(5))));
    const auto batch = random.take(1 + static_cast<std::size_t>(random.below(largest_batch)));
    CAPTURE(to_csv(batch));
    require_same_verdicts(
        turn % 2 == 0 ? engine.submit(to_trades(batch)) : engine.apply(engine.prepare(to_trades(batch))),
        model, batch);

    const Tables expected = model.tables();
    require_same(tables_of(engine), expected);
    REQUIRE(sorted_seqs(engine.pending()) == model.pending());
    REQUIRE((unmatched.rows == by_seq(engine.unmatched())));
    REQUIRE(std::ssize(trades.rows) == std::ranges::count(model.trades, false, &Booked::cancelled));

    // Reloading every time would never let a fault in the saved states show.
    if (random.below(8) != 0 && turn + 1 < batches) continue;
    for (const char* account : {"A", "B", "C"}) engine.reload(account);
    require_same(tables_of(engine), expected);
  }
}

Fraction exact(const std::optional<Decimal>& value) {
  return fraction(value.value_or(0).to_string());
}

TEST_SUITE("engine") {
  TEST_CASE("after every batch the Delta Table equals the model, a reload, and the sum of its changes") {
    for (std::uint32_t seed = 1; seed <= DELTAMATCH_SEEDS; ++seed) run_against_model(seed, 40, 6);
  }

  TEST_CASE("the same holds for books long enough to be reloaded from a saved state") {
    for (std::uint32_t seed = 1001; seed <= 1000 + DELTAMATCH_SEEDS / 12; ++seed)
      run_against_model(seed, 50, 60);
  }

  TEST_CASE("quantity and fees are conserved") {
    for (std::uint32_t seed = 1; seed <= 25; ++seed) {
      CAPTURE(seed);
      RandomRows random(seed);
      Engine engine(random.settings);
      const auto trades = to_trades(random.take_trades(300));
      REQUIRE(engine.submit(trades).accepted == trades.size());
      std::map<Side, Fraction> quantity;
      Fraction fees;
      for (const Trade& trade : trades) {
        quantity[trade.side] += exact(trade.quantity);
        fees += exact(trade.fee);
      }
      for (const Trade& row : engine.unmatched()) {
        quantity[row.side] -= exact(row.quantity);
        fees -= exact(row.fee);
      }
      for (const Match& match : engine.matches()) {
        for (const Side side : {Side::kBuy, Side::kSell}) quantity[side] -= exact(match.quantity);
        fees -= exact(match.fees);
      }
      CHECK(line({text_of(quantity[Side::kBuy]), text_of(quantity[Side::kSell]), text_of(fees)}) == "0,0,0,");
    }
  }

  TEST_CASE("one day's unmatched rows and the next day give the lots of both days") {
    constexpr const char* kAllButSeq =
        "id,time,trade_date,account,symbol,currency,side,quantity,price,fee,multiplier,effect,order,original_"
        "quantity,note";
    for (std::uint32_t seed = 1; seed <= 25; ++seed) {
      CAPTURE(seed);
      RandomRows random(seed);
      Day both(to_csv(random.take_trades(150)), random.settings);
      Day seeded(table_csv(both.engine, "unmatched"), random.settings);
      const std::string next_day = to_csv(random.take_trades(40));
      CHECK(seeded.then(next_day).unmatched(kAllButSeq) == both.then(next_day).unmatched(kAllButSeq));
    }
  }
}

}  // namespace
}  // namespace deltamatch::test
