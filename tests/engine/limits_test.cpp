#include "tests/support/day.hpp"

namespace deltamatch::test {
namespace {

constexpr std::string_view kLimitsHeader =
    "action,id,ref,time,account,symbol,side,quantity,price,multiplier\n";

Day pooled_day(std::string_view rows) {
  return Day(std::string(kLimitsHeader).append(rows), {.method = Method::kAverage});
}

TEST_SUITE("engine") {
  TEST_CASE("an amendment cannot give a pool's trade a multiplier that would overflow its price") {
    Day day = pooled_day(
        "new,a,,@01,A,K,buy,1,1,0.000001\n"
        "new,b,,@02,A,K,buy,1,900000000000,0.000001\n"
        "amend,e,b,,,,,,,1000\n");
    CHECK(day.rejected() == "4 multiplier");
    CHECK(day.unmatched("id,quantity,price") == "a,2,450000000000.5");
  }

  TEST_CASE("a pool whose multipliers differ refuses only the later rows that could overflow it") {
    Day day = pooled_day(
        "new,a,,@01,A,K,buy,1,1,0.000001\n"
        "new,b,,@02,A,K,buy,1,3,0.000001\n"
        "amend,e,b,,,,,,,1000\n"
        "new,c,,@03,A,K,buy,1,900000000000,\n"
        "new,d,,@04,A,K,buy,2,1,\n");
    CHECK(day.rejected() == "5 multiplier");
    CHECK(day.unmatched("id,quantity,price") == "a,4,1250000000.25");
    day.then("action,id,time,symbol,ratio\nsplit,s,@05,K,1:100000000000\n");
    CHECK(day.rejected() == "2 ratio");
  }

  TEST_CASE("a pool that is cancelled and booked again forgets its multipliers") {
    Day day = pooled_day(
        "new,a,,@01,A,K,buy,1,1,0.000001\n"
        "new,b,,@02,A,K,buy,1,3,0.000001\n"
        "amend,e,b,,,,,,,1000\n"
        "cancel,,a,,,,,,,\ncancel,,b,,,,,,,\n"
        "new,c,,@03,A,K,buy,1,900000000000,1000\n");
    CHECK(day.unmatched("id,price") == "c,900000000000");
  }
}

}  // namespace
}  // namespace deltamatch::test
