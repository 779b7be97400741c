#include <atomic>
#include <thread>

#include "deltamatch/snapshot.hpp"
#include "tests/support/memory_disk.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/table_lines.hpp"

namespace deltamatch::test {
namespace {

using std::chrono::days;
using std::chrono::hours;

Trade fill(const std::string& id, int day, Side side, Decimal quantity, Decimal price,
           const char* symbol = "K") {
  return {.id = id,
          .time = kFirstDay + days(day) + hours(10),
          .symbol = symbol,
          .side = side,
          .quantity = quantity,
          .price = price};
}

struct Desk {
  Receipt submit(const Trade& trade) { return store.submit({&trade, 1}); }
  Snapshot at(const When& when = {}) { return Snapshot("s", when, &disk); }

  MemoryDisk disk;
  Time now = kFirstDay + hours(20);
  Store store{"s", {.clock = [this] { return now; }, .files = &disk}};
};

TEST_SUITE("store") {
  TEST_CASE("there is one writer, and a reader beside it sees nothing that is not yet synced") {
    Desk desk;
    CHECK_THROWS_WITH(Store("s", {.files = &desk.disk}), "s is locked: another process is writing to it");
    std::optional<Seq> seen;
    desk.disk.during_sync = [&] { seen = desk.at().version(); };
    desk.store.subscribe([&](const ChangeSet&) { CHECK(seen.has_value()); });
    desk.submit(fill("p", 0, Side::kBuy, 1, 1));
    CHECK(seen == Seq{0});
    CHECK(desk.at().version() == 1);
  }

  TEST_CASE("batches that wait share one sync") {
    Desk desk;
    constexpr int kThreads = 8;
    std::atomic<int> started = 0;
    desk.disk.during_sync = [&] {
      while (started < kThreads) std::this_thread::yield();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    };
    const std::size_t before = desk.disk.syncs;
    {
      std::vector<std::jthread> threads(kThreads);
      for (auto& thread : threads)
        thread = std::jthread([&] { desk.submit(fill(std::to_string(++started), 0, Side::kBuy, 1, 1)); });
    }
    CHECK(desk.store.version() == kThreads);
    CHECK(desk.disk.syncs - before < kThreads);
  }

  TEST_CASE(
      "a store keeps its methods, takes new multipliers, and refuses a newer format or a folder in use") {
    MemoryDisk disk;
    static_cast<void>(Store("s", {.method = Method::kLifo, .multipliers = {{"A*", 2}}, .files = &disk}));
    CHECK_THROWS_WITH(Store("s", {.method = Method::kFifo, .files = &disk}),
                      doctest::Contains("is lifo, not fifo"));
    CHECK_THROWS_WITH(Store("s", {.account_methods = {{"X", Method::kHifo}}, .files = &disk}),
                      doctest::Contains("for \"X\""));
    CHECK_THROWS_WITH(Store("s", {.multipliers = {{"A*", 3}}, .files = &disk}),
                      doctest::Contains("is 2, not 3"));
    static_cast<void>(Store("s", {.multipliers = {{"K", 5}}, .files = &disk}));
    Store("s", {.files = &disk}).submit(std::vector{fill("p", 0, Side::kBuy, 1, 1)});
    CHECK(Snapshot("s", {}, &disk).positions().at(0).cost.to_string() == "5");
    Trade plain = fill("q", 0, Side::kBuy, 1, 1);
    plain.symbol = "M";
    Store("s", {.files = &disk}).submit(std::vector{plain});
    CHECK_THROWS_WITH(Store("s", {.multipliers = {{"*", 50}}, .files = &disk}),
                      doctest::Contains("was booked with the multiplier 1, not 50"));
    static_cast<void>(Store("s", {.multipliers = {{"*", 60}, {"M", 1}}, .files = &disk}));

    disk.bytes("s/manifest")[12] = 9;
    CHECK_THROWS_WITH(Snapshot("s", {}, &disk), doctest::Contains("s/manifest has format version 9"));
    disk.remove("s/manifest");
    CHECK_THROWS_WITH(Store("s", {.files = &disk}), doctest::Contains("not empty"));
  }

  TEST_CASE("a commit time gives what was known then, in sealed days too") {
    Desk desk;
    const Time start = desk.now;
    for (int day = 0; day < 3; ++day) {
      desk.now = start + days(day);
      desk.submit(fill(std::to_string(day), day, Side::kBuy, 1, 1));
      desk.now += hours(1);
      if (day < 2) desk.store.roll();
    }
    std::vector<Seq> versions;
    for (const int hour : {-1, 0, 1, 24, 30, 48, 99})
      versions.push_back(desk.at({.as_of = start + hours(hour)}).version());
    CHECK(versions == std::vector<Seq>{0, 1, 2, 3, 4, 5, 5});
    CHECK_THROWS_WITH(desk.at({.version = 6}), "there is no version 6 yet: the latest is 5");
  }

  TEST_CASE("a later trade reads no disk, and a correction of a sealed day reads little") {
    Desk desk;
    std::vector<Trade> day;
    day.reserve(30'000);
    for (int row = 0; row < 30'000; ++row) {
      day.push_back(fill(std::to_string(row), 0, row % 3 == 0 ? Side::kSell : Side::kBuy,
                         row % 3 == 0 ? 2 : 1, 5, ("K" + std::to_string(row / 300)).c_str()));
    }
    desk.store.submit(day);
    desk.store.roll();
    const std::size_t before = desk.disk.reads;
    desk.submit(fill("7", 1, Side::kBuy, 1, 1, "K0"));
    desk.submit(fill("new", 1, Side::kBuy, 1, 1, "Z"));
    CHECK(desk.disk.reads == before);
    desk.submit({.action = Action::kAmend, .id = "15001", .price = 4});
    CHECK(desk.disk.reads - before <= 12);
    CHECK(desk.store.positions({.symbol = "K50"}).at(0).realized_pnl.to_string() == "1");
  }

  TEST_CASE(
      "a vacuum keeps lots and totals, refuses what it forgot, and deletes only what was long set aside") {
    Desk desk;
    desk.store.submit(std::vector{fill("p", 0, Side::kBuy, 5, 10), fill("q", 0, Side::kSell, 2, 13)});
    desk.store.roll();
    desk.now += days(29);
    CHECK(plan_vacuum("s", {.retention = days(1), .clock = [&] { return desk.now; }, .files = &desk.disk})
              .set_aside.size() == 1);
    CHECK(desk.store.vacuum().set_aside.empty());
    desk.now += days(2);
    const auto files = desk.disk.list("s");
    CHECK(plan_vacuum("s", {.clock = [&] { return desk.now; }, .files = &desk.disk}).set_aside ==
          std::vector<std::string>{"day-000000000003"});
    CHECK(desk.disk.list("s") == files);
    CHECK(desk.store.vacuum().oldest_version == 3);

    CHECK(tables_of(desk.at()).positions == std::vector<std::string>{"default K ,3,30,1,6,0,"});
    CHECK(contains(desk.submit(fill("q", 0, Side::kSell, 2, 13)).rejects.at(0).reason, "vacuumed"));
    CHECK_THROWS_WITH(desk.at({.as_of = kFirstDay}), doctest::Contains("vacuumed"));
    CHECK_THROWS_WITH(desk.at({.until = kFirstDay}), doctest::Contains("vacuumed"));
    desk.submit({.action = Action::kCancel, .id = "q"});
    CHECK(desk.store.pending().size() == 1);
    desk.submit(fill("r", 31, Side::kSell, 1, 11));
    CHECK(desk.at().explain("p").at(0).matches.at(0).close_id == "r");

    desk.now += days(6);
    CHECK(desk.store.vacuum().deleted.empty());
    desk.now += days(1);
    CHECK(desk.store.vacuum().deleted.size() == 1);
    CHECK(desk.disk.list("s/set-aside").empty());
  }

  TEST_CASE("a row dated far ahead keeps its own day's file, and holds back nothing else") {
    Desk desk;
    for (const int day : {9000, 1}) {
      desk.submit(fill(std::to_string(day), day, Side::kBuy, 1, 1));
      desk.store.roll();
    }
    desk.now += days(40);
    CHECK(desk.store.vacuum().set_aside == std::vector<std::string>{"day-000000000004"});
    desk.submit(fill("r", 40, Side::kSell, 2, 3));
    CHECK(tables_of(desk.at()).positions == std::vector<std::string>{"default K ,0,0,0,4,0,"});
  }

  TEST_CASE("a mistyped year, cancelled or not, makes no later trade read the disk") {
    Trade mistyped = fill("typo", 13'149, Side::kBuy, 1, 1, "T");
    SUBCASE("in the time") {}
    SUBCASE("in the trade date") {
      mistyped.trade_date = kFirstDay + days(13'149);
      mistyped.time = kFirstDay;
    }
    for (const bool is_cancelled : {true, false}) {
      Desk desk;
      desk.store.submit(std::vector{fill("p", 0, Side::kBuy, 1, 1), mistyped});
      if (is_cancelled) desk.submit({.action = Action::kCancel, .id = "typo"});
      for (int day = 1; day < 4; ++day) {
        desk.store.roll();
        const std::size_t before = desk.disk.reads;
        for (const std::string& symbol :
             {std::string("K"), "N" + std::to_string(day - 1), "N" + std::to_string(day)})
          CHECK(desk.submit(fill("p", day, Side::kBuy, 1, 1, symbol.c_str())).accepted == 1);
        CHECK(desk.disk.reads == before);
      }
      CHECK(desk.submit(mistyped).duplicates == 1);
    }
  }

  TEST_CASE("a checkpoint that cannot be written costs nothing but the checkpoint") {
    Desk desk;
    desk.submit(fill("p", 0, Side::kBuy, 1, 1));
    desk.disk.failing_call = desk.disk.calls + 2;
    CHECK_THROWS_AS(desk.store.checkpoint(), StoreError);
    CHECK(desk.submit(fill("q", 0, Side::kBuy, 1, 1)).version == 2);
    CHECK(desk.disk.list("s") == std::vector<std::string>{"head", "journal-000000000000", "manifest"});
  }

  TEST_CASE("an alias names its trade in a sealed day") {
    Desk desk;
    Trade trade = fill("long-name", 0, Side::kBuy, 1, 1);
    trade.alias = "short";
    desk.submit(trade);
    desk.store.roll();
    desk.submit({.action = Action::kCancel, .id = "x", .ref = "short"});
    CHECK(desk.store.unmatched().empty());
    CHECK(desk.at().explain("short").at(0).edits.size() == 1);
  }

  TEST_CASE("a strict store refuses a column that it does not have") {
    MemoryDisk disk;
    std::vector trades{fill("p", 0, Side::kBuy, 1, 1), fill("q", 0, Side::kBuy, 1, 1),
                       fill("r", 0, Side::kBuy, 1, 1)};
    trades[0].attributes = trades[1].attributes = {{"desk", "D"}};
    trades[2].attributes = {{"venue", "X"}};
    Store("s", {.files = &disk}).submit({trades.data(), 1});
    Store("s", {.strict = true, .files = &disk}).roll();
    const Receipt receipt = Store("s", {.files = &disk}).submit(trades);
    CHECK(receipt.accepted == 1);
    CHECK(receipt.rejects.at(0).column == "venue");
  }
}

}  // namespace
}  // namespace deltamatch::test
