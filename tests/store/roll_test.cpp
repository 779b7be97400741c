#include "store/writer.hpp"
#include "tests/support/memory_disk.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/table_lines.hpp"

namespace deltamatch::test {
namespace {

/// Five batches, of which the third and the fourth come during a roll. Each edits a trade of the first.
struct BusyRoll {
  BusyRoll() {
    RandomRows random(8);
    const auto first = random.take_trades(5);
    batches.push_back(to_trades(first));
    while (batches.size() < 5) {
      auto rows = random.take_trades(3);
      rows.push_back({.action = "amend", .id = first[batches.size()].id, .price = "77"});
      batches.push_back(to_trades(rows));
    }
  }

  /// Returns the number of batches acknowledged.
  std::size_t run(MemoryDisk& disk) const {
    std::size_t done = 0;
    try {
      Store store("s", {.files = &disk});
      Writer& writer = writer_of(store);
      const auto submit = [&] {
        store.submit(batches[done], SourcePosition{"feed", std::to_string(done + 1)});
        ++done;
      };
      submit();
      submit();
      std::optional<DayRoll> roll;
      writer.write([&] { roll = writer.begin_roll(); });
      submit();
      writer.seal(roll.value());
      submit();
      writer.write([&] { writer.finish_roll(roll.value()); });
      submit();
    } catch (const StoreError&) {
      return done;
    }
    return done;
  }

  /// Without `seq`, since a roll takes a version.
  template <class Book>
  static std::string lots_of(const Book& book) {
    std::string text;
    for (const Trade& row : book.unmatched())
      text += line({row.id, row.quantity.value_or(0).to_string(), row.price.value_or(0).to_string()});
    return text;
  }

  [[nodiscard]] std::string lots_after(std::size_t count) const {
    Engine engine;
    for (std::size_t at = 0; at < count; ++at) engine.submit(batches[at]);
    return lots_of(engine);
  }

  std::vector<std::vector<Trade>> batches;
};

TEST_SUITE("store") {
  TEST_CASE("rows booked during a roll open the next day") {
    const BusyRoll day;
    MemoryDisk disk;
    REQUIRE(day.run(disk) == 5);
    const Seq rolled_at = day.batches[0].size() + day.batches[1].size() + 1;
    CHECK(Stored(disk, "s", false).manifest.sealed_version() == rolled_at);
    CHECK(BusyRoll::lots_of(Snapshot("s", {.version = rolled_at}, &disk)) == day.lots_after(2));
    CHECK(BusyRoll::lots_of(Snapshot("s", {}, &disk)) == day.lots_after(5));
    CHECK(verify("s", &disk).notices.empty());
  }

  TEST_CASE("whichever call fails during a roll that writes go on through, nothing acknowledged is lost") {
    const BusyRoll day;
    MemoryDisk undisturbed;
    day.run(undisturbed);
    std::mt19937 random(2);
    for (std::size_t call = 1; call <= undisturbed.calls; ++call) {
      for (int power_losses = 0; power_losses < 4; ++power_losses) {
        CAPTURE(call);
        MemoryDisk disk;
        disk.failing_call = call;
        const std::size_t acknowledged = day.run(disk);
        if (power_losses > 0) disk.lose_power(random);
        Store store("s", {.files = &disk});
        const std::size_t kept = std::stoul(store.position("feed").value_or("0"));
        REQUIRE((kept == acknowledged || kept == acknowledged + 1));
        REQUIRE(BusyRoll::lots_of(store) == day.lots_after(kept));
        for (std::size_t at = kept; at < day.batches.size(); ++at) store.submit(day.batches[at]);
        store.roll();
        REQUIRE(BusyRoll::lots_of(store) == day.lots_after(5));
        REQUIRE(verify("s", &disk).notices.empty());
      }
    }
  }
}

}  // namespace
}  // namespace deltamatch::test
