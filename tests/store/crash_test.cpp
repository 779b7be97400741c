#include "deltamatch/snapshot.hpp"
#include "tests/support/memory_disk.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/table_lines.hpp"

namespace deltamatch::test {
namespace {

/// A store's whole life, in a few steps, a week apart.
class Life {
 public:
  static constexpr int kSteps = 12;

  Life() {
    RandomRows random(5);
    for (auto& batch : batches_) {
      // Days apart, so that a vacuum has something to forget.
      static_cast<void>(random.take_trades(100));
      auto rows = random.take_trades(3);
      rows.push_back({.action = "amend", .id = rows[0].id, .price = "77"});
      batch = to_trades(rows);
    }
    MemoryDisk disk;
    Store store("s", options(disk));
    for (step_ = 0; step_ < kSteps; ++step_) {
      states.push_back(state_of(store));
      take_step(store);
    }
    states.push_back(state_of(store));
    REQUIRE_THROWS(Snapshot("s", {.version = 1}, &disk));
  }

  /// Returns the number of steps acknowledged.
  int live(MemoryDisk& disk, int from, int to = kSteps) {
    step_ = from;
    std::optional<Store> store;
    try {
      store.emplace("s", options(disk));
      for (; step_ < to; ++step_) take_step(*store);
    } catch (const StoreError&) {
      if (store && !is_checkpoint())
        CHECK_THROWS_WITH(store->submit(batches_[0]), doctest::Contains("opened again"));
    }
    return step_;
  }

  StoreOptions options(MemoryDisk& disk) {
    return {.retention = std::chrono::days(1),
            .set_aside = std::chrono::days(1),
            .clock = [this] { return kFirstDay + std::chrono::weeks(20 + step_); },
            .files = &disk};
  }

  /// Without `seq`, which an interrupted roll or vacuum may or may not have used.
  static std::string state_of(const Store& store) {
    std::string text = store.position("feed").value_or("");
    for (const Trade& row : store.unmatched())
      text += line({row.id, row.quantity.value_or(0).to_string(), row.price.value_or(0).to_string()});
    for (const Position& row : store.positions())
      text += line({row.account, row.symbol, row.realized_pnl.to_string()});
    return text;
  }

  /// After each number of steps.
  std::vector<std::string> states;

 private:
  [[nodiscard]] bool is_checkpoint() const { return step_ == 3 || step_ == 10; }
  void take_step(Store& store) {
    if (is_checkpoint()) return store.checkpoint();
    if (step_ == 5) return static_cast<void>(store.roll());
    if (step_ == 7 || step_ == 8) return static_cast<void>(store.vacuum());
    store.submit(batches_.at(static_cast<std::size_t>(step_)), SourcePosition{"feed", std::to_string(step_)});
  }

  std::array<std::vector<Trade>, kSteps> batches_;
  int step_ = 0;
};

constexpr const char* kJournal = "s/journal-000000000000";

TEST_SUITE("store") {
  TEST_CASE(
      "whichever call fails, and whatever a loss of power then leaves, all that was acknowledged is there") {
    Life life;
    MemoryDisk undisturbed;
    life.live(undisturbed, 0);
    std::mt19937 random(1);
    for (std::size_t call = 1; call <= undisturbed.calls; ++call) {
      for (int power_losses = 0; power_losses < 4; ++power_losses) {
        CAPTURE(call);
        MemoryDisk disk;
        disk.failing_call = call;
        int done = life.live(disk, 0);
        if (power_losses > 0) disk.lose_power(random);
        const std::string state = Life::state_of(Store("s", life.options(disk)));
        // The step that failed is there whole, or not at all.
        if (state != life.states.at(static_cast<std::size_t>(done)))
          REQUIRE(state == life.states.at(static_cast<std::size_t>(++done)));
        REQUIRE(life.live(disk, done) == Life::kSteps);
        disk.lose_power(random);
        REQUIRE(Life::state_of(Store("s", life.options(disk))) == life.states.back());
        REQUIRE(verify("s", &disk).notices.empty());
      }
    }
  }

  TEST_CASE("a journal cut at any byte opens to whole batches and says what is lost, or does not open") {
    Life life;
    MemoryDisk whole;
    life.live(whole, 0, 5);
    for (std::size_t size = 0; size < whole.bytes(kJournal).size(); ++size) {
      CAPTURE(size);
      MemoryDisk disk = whole;
      disk.bytes(kJournal).resize(size);
      if (size < 16) {
        REQUIRE_THROWS_WITH(Store("s", life.options(disk)), "s/journal-000000000000 is damaged at byte 0");
        continue;
      }
      const Store store("s", life.options(disk));
      REQUIRE(std::count(life.states.begin(), life.states.begin() + 5, Life::state_of(store)) > 0);
      REQUIRE(contains(store.notices().at(0), "to 16 were acknowledged and are lost"));
    }
  }

  TEST_CASE("a bit flipped in any byte of any file is refused by name, or does no harm") {
    Life life;
    MemoryDisk whole;
    life.live(whole, 0, 7);
    Store("s", life.options(whole)).checkpoint();
    const auto names = whole.list("s");
    REQUIRE(names.size() == 5);
    for (const std::string& name : names) {
      for (std::size_t at = 0; at < whole.bytes("s/" + name).size(); ++at) {
        CAPTURE(name);
        CAPTURE(at);
        MemoryDisk disk = whole;
        char& byte = disk.bytes("s/" + name)[at];
        byte = static_cast<char>(byte ^ 1 << at % 8);
        if (name == "checkpoint" || name == "head") {
          REQUIRE(contains(verify("s", &disk).notices.at(0), name));
          const Store store("s", life.options(disk));
          REQUIRE(Life::state_of(store) == life.states[7]);
          REQUIRE(store.notices().size() == (name == "head" ? 0 : 1));
          continue;
        }
        REQUIRE_THROWS_WITH_AS(verify("s", &disk), doctest::Contains(name.c_str()), StoreError);
        if (!name.starts_with("day")) REQUIRE_THROWS_AS(Store("s", life.options(disk)), StoreError);
      }
    }
  }

  TEST_CASE("a torn batch that was never acknowledged is cut off, reported once and set aside") {
    Life life;
    MemoryDisk disk;
    life.live(disk, 0, 2);
    disk.bytes(kJournal) += "half a batch, and then the power went";
    CHECK(contains(Snapshot("s", {}, &disk).notices().at(0), "torn last batch"));
    CHECK(contains(Store("s", life.options(disk)).notices().at(0), "torn last batch"));
    CHECK(Store("s", life.options(disk)).notices().empty());
    CHECK(disk.list("s/set-aside").size() == 1);
  }

  TEST_CASE("what comes before damage can be restored, with or without the head file") {
    Life life;
    MemoryDisk disk;
    life.live(disk, 0, 1);
    const std::size_t second_batch = disk.bytes(kJournal).size();
    life.live(disk, 1, 3);
    disk.bytes(kJournal)[second_batch + 2] = 'x';
    disk.remove("s/head");
    CHECK_THROWS_WITH(
        Snapshot("s", {}, &disk),
        doctest::Contains(("at byte " + std::to_string(second_batch) + ", after version 4").c_str()));
    restore("s", 4, "saved", &disk);
    CHECK(Life::state_of(Store("saved", {.files = &disk})) == life.states[1]);
  }
}

}  // namespace
}  // namespace deltamatch::test
