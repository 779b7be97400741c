#include "tests/support/day.hpp"

namespace deltamatch::test {
namespace {

const std::string kEventHeader = "action,id,ref,time,account,symbol,side,quantity,price,to_account\n";

std::uint64_t rows_matched_for(Day& day, const std::string& rows) {
  const std::uint64_t before = day.engine.work().rows;
  day.then(kEventHeader + rows);
  return day.engine.work().rows - before;
}

TEST_SUITE("engine") {
  TEST_CASE("a linked book is reloaded only if the lots that it received have changed") {
    std::string rows = kEventHeader +
                       "new,a,,@01,A,K,buy,10,5,\n"
                       "new,b,,@02,A,K,buy,10,6,\n"
                       "transfer,x,,@03,A,K,,10,,B\n";
    for (int sale = 0; sale < 50; ++sale) rows += "new,s" + std::to_string(sale) + ",,@04,B,K,sell,0.1,7,\n";
    Day day(rows);
    CHECK(rows_matched_for(day, "amend,m,b,,,,,,8,\n") == 3);
    CHECK(rows_matched_for(day, "amend,n,a,,,,,,4,\n") == 3 + 51);
    CHECK(day.table("positions", "account,quantity,cost,realized_pnl") == "A,10,80,0 | B,5,20,15");
  }

  TEST_CASE("lots that go back and forth are matched once a row") {
    std::string rows = kEventHeader + "new,a,,@00,A,K,buy,10,5,\n";
    for (int turn = 0; turn < 400; ++turn)
      rows += "transfer,x" + std::to_string(turn) + (turn % 2 == 0 ? ",,@01,A,K,,,,B\n" : ",,@01,B,K,,,,A\n");
    Day day(rows);
    CHECK(day.engine.work().rows == 801);
    CHECK(day.unmatched("seq,account,moved_by") == "1,A,x399");
  }

  TEST_CASE("a split applies once a date, however it is stated") {
    const std::string header = "action,id,time,account,symbol,side,quantity,price,ratio,to_quantity\n";
    Day day(header +
            "new,a,@01,A,K,buy,5,30,,\n"
            "split,all,@02,,K,,,,3:2,\n"
            "split,own,@03,A,K,,,,6:4,\n"
            "split,received,@04,A,K,,,,,2\n");
    CHECK(day.unmatched() == "a,buy,7.5,20");
    CHECK(day.table("warnings", "kind").empty());
    CHECK(day.then("action,ref\ncancel,all\n").unmatched() == "a,buy,7.5,20");
    CHECK(day.then(header + "split,other,@05,A,K,,,,2:1,\n").unmatched() == "a,buy,15,10");
    CHECK(day.table("warnings", "kind,id") == "assumed,other");
  }

  TEST_CASE("a warning goes away when a later row settles it") {
    Day day(kEventHeader + "transfer,x,,@03,A,K,,10,,B\n");
    CHECK(day.table("warnings", "kind,id") == "no_effect,x");
    CHECK(day.then(kEventHeader + "new,a,,@01,A,K,buy,4,5,\n").table("warnings", "kind,id") == "shortfall,x");
    CHECK(day.then(kEventHeader + "new,b,,@02,A,K,buy,6,5,\n").table("warnings", "kind,id").empty());
  }

  TEST_CASE("a new book takes the multiplier of the lots that it gets, and one with another gets none") {
    const std::string header = "action,id,time,account,symbol,side,quantity,price,multiplier,to_account\n";
    Day day(header +
            "new,a,@01,A,ES,buy,3,10,50,\n"
            "new,c,@01,C,ES,buy,1,10,5,\n"
            "transfer,x,@02,A,ES,,1,,,B\n"
            "transfer,y,@02,A,ES,,1,,,C\n"
            "new,b,@03,B,ES,sell,1,12,,\n");
    CHECK(day.matches() == "a,b,1,100");
    CHECK(day.unmatched("account,quantity") == "A,2 | C,1");
    CHECK(day.table("warnings", "kind,id") == "no_effect,y");
  }

  TEST_CASE("lots that meet trades of another multiplier are never silent") {
    const std::string header = "action,id,time,account,symbol,side,quantity,price,multiplier,to_symbol\n";
    Day day(header + "new,b,@03,A,G,sell,1,12,,\nconvert,x,@02,A,F,,,,,G\n");
    CHECK(day.then(header + "new,a,@01,A,F,buy,1,10,50,\n").table("warnings", "kind,id") == "assumed,x");
  }

  TEST_CASE("an event that is sent again with another destination is a conflict") {
    Day day(kEventHeader + "transfer,x,,@03,A,K,,10,,B\n");
    CHECK(day.then(kEventHeader + "transfer,x,,@03,A,K,,10,,B\n").summary.duplicates == 1);
    CHECK(day.then(kEventHeader + "transfer,x,,@03,A,K,,10,,C\n").says("conflict"));
  }

  TEST_CASE("a delivery that only closes leaves an unmatched close, and no short lot") {
    Day day(
        "action,id,time,symbol,side,quantity,price,effect\n"
        "new,a,@01,XYZ260320C00050000,sell,1,2,\n"
        "new,b,@01,XYZ,buy,30,40,\n"
        "assign,x,@02,XYZ260320C00050000,,,,close\n");
    CHECK(day.unmatched("id,side,quantity,effect") == "x,sell,70,close");
    CHECK(day.matches() == "b,x,30,360");
  }

  TEST_CASE("an index option or an adjusted root delivers nothing by guess") {
    for (const std::string root : {"SPX", "XYZ1"})
      CHECK(Day(kEventHeader + "exercise,x,,@03,A," + root + "260320C00050000,,1,,\n").says("--instruments"));
  }

  TEST_CASE("a method may be given for a pattern of accounts") {
    const Settings settings{.account_methods = {{"IRA*", Method::kLifo}, {"IRA2", Method::kHifo}}};
    CHECK(settings.method_for("IRA1") == Method::kLifo);
    CHECK(settings.method_for("IRA2") == Method::kHifo);
    CHECK(settings.method_for("CASH") == Method::kFifo);
    Day day(kEventHeader + "new,a,,@01,IRA1,K,buy,1,5,\nnew,b,,@01,CASH,K,buy,1,5,\n");
    CHECK(day.engine.unmatched({.account = "IRA*"}).size() == 1);
    CHECK_THROWS_AS(Day("id\n", {}, {.account = "IRA*"}), InputError);
  }
}

}  // namespace
}  // namespace deltamatch::test
