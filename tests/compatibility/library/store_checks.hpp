// store.hpp and snapshot.hpp.
#pragma once

#include <deltamatch/snapshot.hpp>
#include <deltamatch/store.hpp>
#include <filesystem>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "check.hpp"

namespace compatibility {

static_assert(std::is_base_of_v<std::runtime_error, StoreError>);
static_assert(std::is_nothrow_move_constructible_v<Store> && std::is_nothrow_move_assignable_v<Store>);
static_assert(std::is_nothrow_move_constructible_v<Snapshot> && std::is_nothrow_move_assignable_v<Snapshot>);

inline Receipt submit_one(Store& store, const Trade& trade) {
  return store.submit({&trade, 1});
}

/// Leaves versions 1 and 2 committed at hour 12, a roll as 3, and 4 to 6 committed at hour 36.
inline void check_writing(const std::filesystem::path& folder) {
  Time now = at_hour(12);
  Store store(folder, {.method = Method::kLifo,
                       .account_methods = {{"POOL", Method::kAverage}},
                       .multipliers = {{"AC*", 2}},
                       .strict = false,
                       .retention = std::chrono::days(30),
                       .set_aside = std::chrono::days(7),
                       .create = true,
                       .clock = [&] { return now; },
                       .partition = "",
                       .files = nullptr});
  CHECK(throws<StoreError>([&] { return Store(folder); }));

  std::vector<Seq> heard;
  const Engine::Subscription subscription =
      store.subscribe([&](const ChangeSet& changes) { heard.push_back(changes.version); });
  const std::vector<Trade> monday{fill_of("b1", 9, Side::kBuy, 10, 100),
                                  fill_of("b2", 10, Side::kBuy, 10, 102)};
  CHECK(store.submit(monday, SourcePosition{.source = "feed", .position = "2"}).accepted == 2);
  store.unsubscribe(subscription);
  CHECK(store.roll() == 3 && store.roll() == 3);

  now = at_hour(36);
  const std::vector<Trade> tuesday{fill_of("s1", 33, Side::kSell, 4, 105),
                                   {.action = Action::kAmend, .id = "e1", .ref = "b2", .price = 101},
                                   {.action = Action::kCancel, .id = "e2", .ref = "absent"}};
  CHECK(store.submit(tuesday, SourcePosition{"other", "a"}).version == 6);
  CHECK(store.submit(monday).duplicates == 2 && heard == std::vector<Seq>{2});
  store.checkpoint();
  store.reload("DESK");

  Store moved(std::move(store));
  store = std::move(moved);
  CHECK(store.version() == 6 && ids_of(store.unmatched()) == "b1 b2" && ids_of(store.pending()) == "e2");
  CHECK(store.positions().at(0).realized_pnl == Decimal(32));
  CHECK(store.unmatched({"FUND"}).empty() && store.positions({"FUND"}).empty() &&
        store.pending({"FUND"}).empty());
}

inline void check_reading(const std::filesystem::path& folder) {
  Snapshot latest(folder);
  CHECK(latest.version() == 6 && latest.notices().empty() && latest.daily().size() == 5);
  CHECK(ids_of(latest.unmatched()) == "b1 b2" && ids_of(latest.pending()) == "e2");
  CHECK(latest.matches().at(0).open_id == "b2" && latest.positions().at(0).quantity == Decimal(16));
  const Filter other{.symbol = "OTHER"};
  CHECK(latest.unmatched(other).empty() && latest.matches(other).empty() && latest.positions(other).empty());
  CHECK(latest.daily(other).empty() && latest.pending(other).empty());

  const Lineage story = latest.explain("b2").at(0);
  CHECK(story.first.row.price == Decimal(102) && story.first.since == 2 && story.first.line == 2);
  CHECK(story.edits.size() == 1 && story.edits.at(0).row.id == "e1" && story.edits.at(0).since == 5);
  CHECK(!story.pending && story.matches.size() == 1 && story.unmatched.value().quantity == Decimal(6));
  CHECK(latest.explain("absent").at(0).pending && latest.explain("unknown").empty());

  CHECK(Snapshot(folder, {.version = 4}, nullptr).matches().at(0).pnl == 24);
  CHECK(Snapshot(folder, {.as_of = at_hour(13)}).version() == 3);
  CHECK(ids_of(Snapshot(folder, {.until = at_hour(9)}).unmatched()) == "b1");
  Snapshot placed(folder, When{4, std::nullopt, at_hour(10)});
  latest = std::move(placed);
  CHECK(latest.version() == 4 && latest.matches().empty());
  CHECK(throws<StoreError>([&] { return Snapshot(folder, {.version = 99}); }));
  CHECK(throws<StoreError>([&] { return Snapshot(folder / "absent"); }));

  const Verified verified = verify(folder);
  CHECK(verified.version == 6 && verified.sealed_days == 1 && verified.notices.empty());
}

inline void check_reopening(const std::filesystem::path& folder) {
  CHECK(throws<StoreError>([&] { return Store(folder, {.method = Method::kFifo}); }));
  CHECK(throws<StoreError>([&] { return Store(folder / "absent", {.create = false}); }));
  Store store(folder, StoreOptions{Method::kLifo,
                                   {},
                                   {},
                                   true,
                                   std::chrono::days(30),
                                   std::chrono::days(7),
                                   false,
                                   [] { return at_hour(40); },
                                   "",
                                   nullptr});
  CHECK(store.notices().empty() && store.position("feed") == "2" && store.position("other") == "a");
  Trade trade = fill_of("b3", 34, Side::kBuy, 1, 1);
  CHECK(store.submit({&trade, 1}, SourcePosition{"feed", ""}).accepted == 1 && !store.position("feed"));
  trade.id = "b4";
  trade.attributes["venue"] = "X";
  CHECK(submit_one(store, trade).rejects.size() == 1);
}

inline void check_restoring(const std::filesystem::path& folder, const std::filesystem::path& to) {
  restore(folder, 4, to / "four");
  restore(folder, 2, to / "two", nullptr);
  CHECK(verify(to / "four", nullptr).version == 4 && Snapshot(to / "two").matches().empty());
}

inline void check_retention(const std::filesystem::path& folder) {
  Time now = at_hour(12);
  const StoreOptions options{
      .retention = std::chrono::days(2), .set_aside = std::chrono::days(1), .clock = [&] { return now; }};
  Store store(folder, options);
  submit_one(store, fill_of("b1", 9, Side::kBuy, 10, 100));
  store.roll();
  CHECK(store.vacuum().set_aside.empty());

  now += std::chrono::days(5);
  const Vacuumed planned = plan_vacuum(folder, options);
  CHECK(!planned.set_aside.empty() && planned.oldest_version == 2 && plan_vacuum(folder).oldest_version <= 2);
  CHECK(Snapshot(folder, {.version = 1}).version() == 1);
  const Vacuumed done = store.vacuum();
  CHECK(done.set_aside == planned.set_aside && done.deleted.empty() && done.oldest_version == 2);
  CHECK(ids_of(store.unmatched()) == "b1");
  CHECK(throws<StoreError>([&] { return Snapshot(folder, {.version = 1}); }));
  now += std::chrono::days(5);
  CHECK(!store.vacuum().deleted.empty());
}

inline void check_partition(const std::filesystem::path& folder) {
  CHECK(Store(folder, {.partition = "desk.0"}).version() == 0);
  CHECK(throws<StoreError>([&] { return Store(folder); }));
  CHECK(Store(folder, {.create = false, .partition = "desk.0"}).version() == 0);
}

inline void check_store_fields() {
  const Lineage::Received received{.row = {.id = "b1"}, .source = "day.csv", .line = 2, .since = 3};
  const Lineage placed{{Trade{.id = "b1"}, "day.csv", 2, 3}, {received}, true, {}, std::nullopt};
  CHECK(placed.first.row == received.row && placed.first.source == received.source);
  CHECK(placed.first.line == 2 && placed.first.since == 3 && placed.edits.size() == 1 && placed.pending);
  const Lineage named{.first = received, .edits = {}, .pending = false, .matches = {}, .unmatched = Trade{}};
  CHECK(named.unmatched && named.first.since == 3);

  for (const Verified& verified :
       {Verified{1, 2, {"n"}}, Verified{.version = 1, .sealed_days = 2, .notices = {"n"}}})
    CHECK(verified.version == 1 && verified.sealed_days == 2 && verified.notices.at(0) == "n");
  for (const Vacuumed& vacuumed :
       {Vacuumed{{"a"}, {"d"}, 3}, Vacuumed{.set_aside = {"a"}, .deleted = {"d"}, .oldest_version = 3}})
    CHECK(vacuumed.set_aside.at(0) == "a" && vacuumed.deleted.at(0) == "d" && vacuumed.oldest_version == 3);
}

inline void check_store(const std::filesystem::path& folder) {
  check_writing(folder / "book");
  check_reading(folder / "book");
  check_reopening(folder / "book");
  check_restoring(folder / "book", folder);
  check_retention(folder / "short-lived");
  check_partition(folder / "worker");
  check_store_fields();
}

}  // namespace compatibility
