#include "tests/support/day.hpp"

namespace deltamatch::test {
namespace {

using Cases = std::initializer_list<std::pair<std::string, std::string>>;

Day with_times(std::initializer_list<std::string> times, ReadOptions options = {}) {
  std::string csv = "time,symbol,side,quantity,price\n";
  for (const std::string& time : times) csv += '"' + time + "\",K,buy,1,1\n";
  return Day(csv, {}, std::move(options));
}

Day with_prices(std::initializer_list<std::string> prices, ReadOptions options = {}) {
  std::string csv = "time,symbol,side,quantity,price\n";
  for (const std::string& price : prices) csv += "@01,K,buy,1,\"" + price + "\"\n";
  return Day(csv, {}, std::move(options));
}

TEST_CASE("times are read in their usual forms") {
  for (const auto& [text, utc] : Cases{{"2026-08-07 10:45:23.5+02:00", "08:45:23.500"},
                                       {"2026-08-07T10:45:23.123456789Z", "10:45:23.123456789"},
                                       {"20260807;104523", "10:45:23"},
                                       {"20260807-10:45:23.250", "10:45:23.250"},
                                       {"20260807104523", "10:45:23"},
                                       {"2026/8/7 1:05 PM", "13:05:00"},
                                       {"Aug 7, 2026 12:05:09 am EDT", "04:05:09"},
                                       {"07-Aug-26", "00:00:00"},
                                       {"46241.5", "12:00:00"},
                                       {"2026-08-07, 10:45:23 UTC", "10:45:23"},
                                       {"1786099523", "10:45:23"},
                                       {"1786099523.25", "10:45:23.250"},
                                       {"1786099523007", "10:45:23.007"},
                                       {"1786099523000000001", "10:45:23.000000001"}}) {
    const std::string expected = "2026-08-07T" + utc + "Z";
    // The second row takes the short path for a minute that was just seen.
    CHECK(with_times({text, text}).unmatched("time") == expected + " | " + expected);
  }
  for (const char* text : {"2026-02-30", "2026-08-07 24:00", "2026-08-07T10:45:23 CST", "10:45:23",
                           "9999-01-01", "4587", "93000", "143000123", "202603021430", "2026-08-07T10"}) {
    CHECK(with_times({text}).rejected() == "2 time");
  }
  CHECK(with_times({"2026-08-07T10:45:23.5Z", "2026-08-07T10:45:23.5xZ", "2026-08-07T10:45:73Z",
                    "2026-08-07T10:45:2Z"})
            .rejected() == "3 time | 4 time | 5 time");
}

TEST_CASE("day and month are told apart by the file or by the flag, and never guessed") {
  CHECK(with_times({"03/04/2026"}).says("--date-order"));
  CHECK(with_times({"03/04/2026"}, {.date_order = "mdy"}).unmatched("trade_date") == "2026-03-04");
  CHECK(with_times({"03/04/2026", "13/04/2026"}).unmatched("trade_date") == "2026-04-03 | 2026-04-13");
  CHECK(with_times({"04/13/2026", "13/04/2026"}).summary.accepted == 0);
}

TEST_CASE("the source's zone gives the instant and the trade date, and a clock change is not guessed") {
  const ReadOptions york{.timezone = "America/New_York"};
  CHECK(with_times({"2026-01-05 22:00", "2026-07-06T02:00:00Z"}, york).unmatched("time,trade_date") ==
        "2026-01-06T03:00:00Z,2026-01-05 | 2026-07-06T02:00:00Z,2026-07-05");
  CHECK(with_times({"2026-11-01 01:30"}, york).says("twice"));
  CHECK(with_times({"2026-03-08 02:30"}, york).says("did not happen"));
}

TEST_CASE("numbers are read as people write them") {
  for (const auto& [text, plain] : Cases{{"1,234.50", "1234.5"},
                                         {"1.234,50", "1234.5"},
                                         {"($15.00)", "-15"},
                                         {"-€5", "-5"},
                                         {"$-5", "-5"},
                                         {"@3.10", "3.1"},
                                         {"1E-8", "0.00000001"},
                                         {"1'234.5", "1234.5"},
                                         {"12,34,567.8", "1234567.8"},
                                         {"0,125", "0.125"},
                                         {"7-", "-7"}}) {
    CHECK(with_prices({text}).unmatched("price") == plain);
  }
  for (const char* text : {"1,2,3", "12abc", "(-5)", "1.2.3", "NaN", "5%", "110'165", "--"})
    CHECK(with_prices({text}).rejected() == "2 price");
}

TEST_CASE("a convention that rests on one or two values is said to") {
  const auto first_note = [](const Day& day) { return day.summary.notes.front(); };
  CHECK(first_note(with_prices({"1,000", "1,00"})) ==
        R"("1,000" is read with a decimal comma only because the file has "1,00" (--decimal))");
  CHECK(contains(first_note(with_prices({"1,000", "1.00"})), "with a decimal point only because"));
  CHECK(contains(first_note(with_times({"03/02/2026", "30/4/2026"})), "day first only because"));
  for (const Day& sure : {with_prices({"1,000", "1,5", "2,5", "3,5"}), with_prices({"1.250", "1.5"}),
                          with_times({"3 Feb 2026", "30/4/2026"})})
    CHECK(!contains(first_note(sure), "only because"));
}

TEST_CASE("the decimal mark is told from the file or by the flag, and never guessed") {
  CHECK(with_prices({"1,250"}).says("--decimal"));
  CHECK(with_prices({"1,250", "2.5"}).unmatched("price") == "1250 | 2.5");
  CHECK(with_prices({"1,250", "2,5"}).unmatched("price") == "1.25 | 2.5");
  CHECK(with_prices({"1.250"}, {.decimal = "comma"}).unmatched("price") == "1250");
  CHECK(Day("time;symbol;side;quantity;price\n@01;K;buy;1.250;7\n").says("--decimal"));
}

}  // namespace
}  // namespace deltamatch::test
