// engine.hpp.
#pragma once

#include <deltamatch/engine.hpp>
#include <map>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "check.hpp"

namespace compatibility {

static_assert(std::is_nothrow_move_constructible_v<Engine> && std::is_nothrow_move_assignable_v<Engine>);

inline void check_engine_tables() {
  Engine engine;
  Trade first = fill_of("b1", 9, Side::kBuy, 10, 100);
  first.fee = 1;
  first.order = "o1";
  first.attributes["venue"] = "X";
  const std::vector<Trade> batch{first, first, fill_of("s1", 10, Side::kSell, 4, 103),
                                 fill_of("bad", 10, Side::kBuy, 0, 1),
                                 fill_of("f1", 9, Side::kSell, 2, 50, "FUND")};
  const Receipt receipt = engine.submit(batch);
  CHECK(receipt.version == 3 && receipt.accepted == 3 && receipt.duplicates == 1 && engine.version() == 3);
  CHECK(receipt.rejects.size() == 1 && receipt.rejects.at(0).line == 4);
  CHECK(receipt.rejects.at(0).column == "quantity" && !receipt.rejects.at(0).reason.empty());

  CHECK(ids_of(engine.unmatched()) == "b1 f1" && ids_of(engine.daily()) == "b1 s1 f1");
  const Trade lot = engine.unmatched({.account = "DESK", .symbol = "ACME"}).at(0);
  CHECK(lot.seq == 1 && lot.quantity == Decimal(6) && lot.original_quantity == Decimal(10));
  CHECK(lot.fee == Decimal("0.6") && lot.multiplier == Decimal(1) && lot.effect == Effect::kOpen);
  CHECK(lot.trade_date == kMonday && lot.order == "o1" && lot.attributes.at("venue") == "X");

  const Match match = engine.matches().at(0);
  CHECK(match.direction == Direction::kLong && match.open_id == "b1" && match.close_id == "s1");
  CHECK(match.quantity == 4 && match.fees == Decimal("0.4") && match.pnl == Decimal("11.6"));
  const Position position = engine.positions({"FUND"}).at(0);
  CHECK(position.quantity == Decimal(-2) && position.cost == Decimal(-100) && position.lots == 1);
  CHECK(engine.positions().at(0).realized_pnl == Decimal("11.6"));
  CHECK(engine.matches({"FUND"}).empty() && ids_of(engine.daily({"FUND"})) == "f1");

  const std::vector<Trade> before = engine.unmatched();
  engine.reload("DESK");
  Engine moved(std::move(engine));
  engine = std::move(moved);
  CHECK(engine.unmatched() == before);
}

inline void check_engine_methods() {
  const std::vector<Trade> day{fill_of("a", 9, Side::kBuy, 1, 20), fill_of("b", 10, Side::kBuy, 1, 40),
                               fill_of("c", 11, Side::kBuy, 1, 10), fill_of("d", 12, Side::kBuy, 1, 30),
                               fill_of("e", 13, Side::kSell, 1, 50)};
  const std::map<Method, int> gains{{Method::kFifo, 30},
                                    {Method::kLifo, 20},
                                    {Method::kHifo, 10},
                                    {Method::kLofo, 40},
                                    {Method::kAverage, 25}};
  for (const auto& [method, gain] : gains) {
    Engine engine(Settings{.method = method, .multipliers = {{"AC*", 2}}});
    engine.submit(day);
    CHECK(engine.matches().at(0).pnl == 2 * gain);
  }
  CHECK(throws<std::invalid_argument>([] { return Engine(Settings{.multipliers = {{"*", 0}}}); }));
}

inline void check_engine_edits() {
  Engine engine;
  engine.submit({.action = Action::kAmend, .id = "e1", .ref = "other name", .price = 11});
  CHECK(ids_of(engine.pending()) == "e1" && engine.pending({.account = "FUND"}).empty());
  Trade trade = fill_of("b1", 9, Side::kBuy, 10, 10);
  trade.alias = "other name";
  engine.submit(trade);
  CHECK(engine.pending().empty() && engine.unmatched().at(0).price == Decimal(11));

  engine.submit({.action = Action::kAmend,
                 .id = "e2",
                 .ref = "b1",
                 .time = at_hour(15),
                 .price = 12,
                 .correction = true});
  CHECK(engine.unmatched().at(0).time == at_hour(9) && engine.unmatched().at(0).price == Decimal(12));

  engine.submit(
      {.action = Action::kSplit, .id = "x1", .time = at_hour(16), .symbol = "ACME", .ratio = Ratio{2, 1}});
  CHECK(engine.unmatched().at(0).quantity == Decimal(20) && engine.unmatched().at(0).price == Decimal(6));
  engine.submit(
      {.action = Action::kExpire, .id = "x2", .time = at_hour(17), .account = "DESK", .symbol = "ACME"});
  CHECK(engine.unmatched().empty() && engine.matches().at(0).pnl == -120);

  engine.submit({.action = Action::kCancel, .id = "b1"});
  CHECK(engine.matches().empty());
  trade.whole_row = true;
  CHECK(engine.submit(trade).accepted == 1 && engine.matches().size() == 1);

  Trade future = fill_of("f1", 9, Side::kBuy, 1, 10, "FUND");
  future.derivative = true;
  CHECK(engine.submit(future).rejects.size() == 1);
  future.multiplier = 50;
  CHECK(engine.submit(future).accepted == 1);

  engine.submit({.action = Action::kCancel, .id = "e3", .ref = "late"});
  const Seq refused =
      engine.submit({.action = Action::kAmend, .id = "e4", .ref = "late", .price = 1}).version;
  const Receipt receipt = engine.submit(fill_of("late", 9, Side::kBuy, 1, 10, "LATE"));
  CHECK(receipt.late_rejects.size() == 1 && receipt.late_rejects.at(0).seq == refused);
}

inline void check_engine_two_steps() {
  Engine engine;
  const std::vector<Trade> batch{fill_of("b1", 9, Side::kBuy, 1, 10)};
  {
    const Prepared dropped = engine.prepare(batch);
    CHECK(dropped.receipt().accepted == 1 && engine.unmatched().empty());
    CHECK(throws<std::logic_error>([&] { return engine.submit(batch); }));
  }
  CHECK(engine.version() == 0);
  Prepared kept = engine.prepare(batch);
  CHECK(engine.apply(std::move(kept)).version == 1 && ids_of(engine.unmatched()) == "b1");
}

inline void check_engine_subscribers() {
  Engine engine;
  std::vector<ChangeSet> heard;
  const Engine::Subscriber subscriber = [&](const ChangeSet& changes) { heard.push_back(changes); };
  const Engine::Subscription subscription = engine.subscribe(subscriber);
  engine.submit(fill_of("b1", 9, Side::kBuy, 5, 10));
  engine.submit(fill_of("s1", 10, Side::kSell, 2, 11));
  engine.submit({.action = Action::kCancel, .id = "c1", .ref = "s1"});
  engine.unsubscribe(subscription);
  engine.submit(fill_of("b2", 11, Side::kBuy, 5, 10));

  CHECK(heard.size() == 3 && heard.at(1).version == 2);
  CHECK(!heard.at(0).unmatched.at(0).before && heard.at(0).trades.at(0).after.value().id == "b1");
  const Change& closed = heard.at(1).unmatched.at(0);
  CHECK(closed.seq == 1 && closed.before.value().quantity == Decimal(5));
  CHECK(closed.after.value().quantity == Decimal(3));
  CHECK(heard.at(2).trades.at(0).seq == 2 && !heard.at(2).trades.at(0).after);

  // How much work a batch takes is the engine's own affair; only that it is counted is promised.
  const Work work = engine.work();
  CHECK(work.books > 0 && work.reloads > 0 && work.rows > 0 && work.lots > 0);
  const Work placed{1, 2, 3, 4};
  const Work named{.books = 1, .reloads = 2, .rows = 3, .lots = 4};
  CHECK(placed.books == named.books && placed.reloads == named.reloads);
  CHECK(placed.rows == named.rows && placed.lots == named.lots);

  engine.subscribe([](const ChangeSet&) { throw std::range_error("a subscriber's own"); });
  CHECK(throws<std::range_error>([&] { return engine.submit(fill_of("b3", 12, Side::kBuy, 1, 1)); }));
  CHECK(engine.version() == 5);
}

inline void check_engine() {
  check_engine_tables();
  check_engine_methods();
  check_engine_edits();
  check_engine_two_steps();
  check_engine_subscribers();
}

}  // namespace compatibility
