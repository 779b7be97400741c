#include <algorithm>
#include <random>
#include <set>

#include "tests/support/day.hpp"

namespace deltamatch::test {
namespace {

Trade buy_with_id(std::string id) {
  return {.id = std::move(id), .time = Time(), .symbol = "K", .side = Side::kBuy, .quantity = 1, .price = 10};
}

TEST_SUITE("engine") {
  TEST_CASE("an id is known again whether or not it came in rising order") {
    for (std::uint32_t seed = 0; seed < 24; ++seed) {
      CAPTURE(seed);
      std::mt19937 random(seed);
      const std::string prefix(std::size_t{seed % 4} * 6, 'T');
      const unsigned one_in = seed < 4 ? 3 : 60;
      unsigned highest = 0;
      const auto next_id = [&] {
        // Later seeds mix in other series, above and below, some of which repeat.
        const char series = seed >= 12 && random() % 9 == 0 ? "AMVX"[random() % 4] : 'E';
        const unsigned number = random() % one_in == 0 ? random() % (highest + 1) : highest += 2;
        if (seed < 12) return prefix + std::to_string(number);
        return series + prefix + std::to_string(10'000 + (series == 'E' ? number : number / 64));
      };
      Engine engine;
      std::set<std::string> sent;
      for (int turn = 0; turn < 1500; ++turn) {
        if (turn % 7 == 0)
          static_cast<void>(engine.prepare(std::vector{buy_with_id(next_id()), buy_with_id(next_id())}));
        const std::string id = next_id();
        REQUIRE(engine.submit(buy_with_id(id)).accepted == static_cast<unsigned>(sent.insert(id).second));
      }
      std::vector<std::string> ids(sent.begin(), sent.end());
      std::ranges::shuffle(ids, random);
      for (const std::string& id : ids) engine.submit(Trade{.action = Action::kCancel, .id = id});
      CHECK(engine.unmatched().size() + engine.pending().size() == 0);
    }
  }
}

}  // namespace
}  // namespace deltamatch::test
