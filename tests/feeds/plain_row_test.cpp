#include <random>

#include "feeds/trade_file.hpp"
#include "tests/support/day.hpp"

namespace deltamatch::test {
namespace {

std::size_t rows_taken_the_short_way(std::string_view text) {
  const Reading reading;
  const Settings settings;
  MemoryBytes bytes(text);
  Block block;
  std::size_t rows = 0;
  for (TradeFile file("f", bytes, reading, settings); file.next(block); rows += block.plain_rows)
    file.parse(block);
  return rows;
}

// A row takes the short way only after one with a time like its own. Alone in a file it takes the long way.
TEST_CASE("a row reads the same among its like as it does alone") {
  const std::string header = "id,time,trade_date,account,symbol,side,effect,quantity,price,fee,order,note\n";
  std::mt19937 random(1);
  const auto pick = [&](const char* usual, std::initializer_list<const char*> others) {
    return std::string(random() % 5 != 0 ? usual : others.begin()[random() % others.size()]) + ",";
  };
  std::string all = header;
  Day alone(header);
  std::size_t rejects = 0;
  for (int number = 0; number < 400; ++number) {
    const std::string row =
        "t" + std::to_string(number) + ",2026-05-11T10:01:" +
        pick("07.25Z", {"07Z", "59.123456789Z", "07.1234567891Z", "61Z", "07.Z", "07+02:00"}) +
        pick("", {"2026-05-12", "2026-13-01"}) + pick("A", {"", "Ä"}) + pick("K", {"", "L"}) +
        pick("buy", {"sell", "Sell to Close", "", "hold"}) + pick("", {"open", "close"}) +
        pick("12", {"0", "-3", "0.000000001", "0.0000000001", "9223372037", "1e3", ".5", ".", "1.2.3"}) +
        pick("3.5", {"0", "", "-1", "123456789.12345678", "$4", "5."}) +
        pick("0.25", {"", "0", "-0.1", "x"}) + pick("", {"o1"}) + (random() % 3 == 0 ? "late\n" : "\n");
    all += row;
    REQUIRE(rows_taken_the_short_way(header + row) == 0);
    rejects += alone.then(header + row).summary.rejects.size();
  }
  CHECK(rows_taken_the_short_way(all) > 50);
  Day together(all);
  CHECK(together.summary.rejects.size() == rejects);
  CHECK(together.summary.accepted > 200);
  CHECK((together.engine.daily() == alone.engine.daily()));
}

}  // namespace
}  // namespace deltamatch::test
