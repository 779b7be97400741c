#include "system/threads.hpp"

#include <numeric>

#include "tests/support/day.hpp"
#include "tests/support/random_rows.hpp"

namespace deltamatch::test {
namespace {

TEST_SUITE("engine") {
  TEST_CASE("a pipeline finishes its items in order, and all that were taken before a failure") {
    for (const unsigned threads : {1U, 4U}) {
      std::vector<int> slots(Pipeline::slots_for(threads));
      std::vector<int> finished;
      int taken = 0;
      const Pipeline stages{[&](std::size_t slot) {
                              if (taken == 5000) throw std::runtime_error("the source failed");
                              slots[slot] = taken++;
                              return true;
                            },
                            [&](std::size_t slot) { ++slots[slot]; },
                            [&](std::size_t slot) { finished.push_back(slots[slot]); }};
      CHECK_THROWS_WITH(stages.run(threads), "the source failed");
      std::vector<int> expected(5000);
      std::iota(expected.begin(), expected.end(), 1);
      CHECK(finished == expected);
    }
  }

  TEST_CASE("a failure in finishing stops every thread") {
    const Pipeline stages{[](std::size_t) { return true; }, [](std::size_t) {},
                          [](std::size_t) { throw std::runtime_error("full"); }};
    CHECK_THROWS_WITH(stages.run(4), "full");
  }

  TEST_CASE("a replay on many threads publishes and holds what one thread does") {
    RandomRows random(11);
    Scratch scratch;
    const std::string file = scratch.write("day.csv", to_csv(random.take(12'000)));
    std::vector<std::string> results;
    for (const unsigned threads : {1U, 5U}) {
      Engine engine(random.settings);
      std::size_t published = 0;
      engine.subscribe([&](const ChangeSet& changes) { published += changes.unmatched.size(); });
      replay(engine, {file}, {.threads = threads});
      CHECK(published == engine.unmatched().size());
      results.push_back(table_csv(engine, "matches", threads) + table_csv(engine, "unmatched", threads));
    }
    CHECK((results[0] == results[1]));
  }
}

}  // namespace
}  // namespace deltamatch::test
