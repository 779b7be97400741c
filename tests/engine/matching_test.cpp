#include "tests/support/day.hpp"

namespace deltamatch::test {
namespace {

const std::string kPlain = "id,time,symbol,side,quantity,price\n";
const std::string kFees = "id,time,symbol,side,quantity,price,fee\n";
const std::string kEffects = "id,time,symbol,side,quantity,price,effect,lot\n";
const std::string kActions = "action,id,time,account,symbol,side,quantity,price,ratio\n";

TEST_SUITE("engine") {
  TEST_CASE("legs that are used up leave, and a part-used one stays") {
    Day day(kPlain + "p,@01,K,buy,8,20\nq,@02,K,buy,8,21\nr,@03,K,sell,11,25\n");
    CHECK(day.matches() == "p,r,8,40 | q,r,3,12");
    CHECK(day.unmatched("id,quantity,original_quantity,effect") == "q,5,8,open");
    CHECK(day.table("positions", "quantity,cost,lots,realized_pnl") == "5,105,1,52");
    CHECK(day.then(kPlain + "s,@04,K,sell,5,21\n").unmatched().empty());
  }

  TEST_CASE("each method closes its own lot first, long and short") {
    struct Case {
      Method method;
      const char* longs;
      const char* shorts;
    };
    for (const Case& one : {Case{Method::kFifo, "p", "p"},
                            {Method::kLifo, "u", "u"},
                            {Method::kHifo, "q", "r"},
                            {Method::kLofo, "r", "q"}}) {
      for (const bool longs : {true, false}) {
        std::string csv = kPlain;
        for (const char* lot : {"p,@01,K,_,1,5", "q,@02,K,_,1,9", "r,@02,K,_,1,2", "s,@04,K,_,1,9",
                                "t,@05,K,_,1,2", "u,@05,K,_,1,6"}) {
          csv += std::string(lot).replace(8, 1, longs ? "buy" : "sell") + '\n';
        }
        Day day(csv + "z,@09,K," + (longs ? "sell" : "buy") + ",1,7\n", {.method = one.method});
        CHECK(day.matches("open_id") == (longs ? one.longs : one.shorts));
      }
    }
  }

  TEST_CASE("hifo comes back to a part-used lot") {
    Day day(
        kPlain +
            "p,@01,K,buy,9,40\nq,@02,K,sell,2,41\nr,@03,K,buy,1,90\ns,@04,K,buy,1,10\nt,@05,K,sell,3,50\n",
        {.method = Method::kHifo});
    CHECK(day.matches() == "p,q,2,2 | r,t,1,-40 | p,t,2,20");
  }

  TEST_CASE("average pools a side under its first trade, and a sale does not move its price") {
    Day day(kFees + "p,@01,K,buy,1,10,1\nq,@02,K,buy,2,11,2\nr,@03,K,sell,1,12,\n",
            {.method = Method::kAverage});
    CHECK(day.unmatched("id,quantity,price,fee") == "p,2,10.666666666666666667,2");
    CHECK(day.matches("open_id,fees,pnl") == "p,1,0.3333333333");
    CHECK(day.then(kEffects + "s,@04,K,sell,1,12,,p\n").rejected() == "2 lot");
  }

  TEST_CASE("an account can have a method of its own") {
    Day day(kActions +
                ",p,@01,A,K,buy,1,1,\n,q,@02,A,K,buy,1,2,\n,r,@03,A,K,sell,1,3,\n,p,@01,B,K,buy,1,1,\n,q,@02,"
                "B,K,buy,1,2,\n,r,@03,B,K,sell,1,3,\n",
            {.account_methods = {{"B", Method::kLifo}}});
    CHECK(day.unmatched("account,id") == "A,q | B,p");
  }

  TEST_CASE("a flip closes, then opens with the rest and the rest of its fee") {
    Day day(kFees + "p,@01,K,buy,4,50,0.4\nq,@02,K,sell,10,53,2\n");
    CHECK(day.matches("direction,quantity,fees,pnl") == "long,4,1.2,10.8");
    CHECK(day.unmatched("id,side,quantity,fee") == "q,sell,6,1.2");
    CHECK(day.table("positions", "quantity,cost") == "-6,-318");
  }

  TEST_CASE("fee shares add up exactly, and a rebate is a gain") {
    Day day(kFees + "p,@01,K,buy,7,1,1\nq,@02,K,sell,2,1,\nr,@03,K,sell,2,1,\ns,@04,K,sell,3,1,-2\n");
    CHECK(day.matches("fees") == "0.2857142857 | 0.2857142857 | -1.5714285714");
    CHECK(day.table("positions", "realized_pnl") == "1");
  }

  TEST_CASE("fractions end flat, and the largest and smallest figures are exact") {
    CHECK(Day(kPlain + "p,@01,K,buy,0.1,1\nq,@02,K,buy,0.2,1\nr,@03,K,sell,0.3,1\n").unmatched().empty());
    Day day(kPlain +
            "p,@01,K,buy,999999999999999.000000000000000007,0.000000000000000002\nq,@02,K,sell,"
            "999999999999999,0.000000000000001002\n");
    CHECK(day.unmatched("quantity") == "0.000000000000000007");
    CHECK(day.matches("pnl") == "1");
  }

  TEST_CASE(
      "multipliers scale P&L, at prices below zero too, and come from the row, the settings or the book") {
    const std::string header = "id,time,symbol,side,quantity,price,multiplier\n";
    CHECK(Day(header + "p,@01,CL,sell,3,-2,500\nq,@02,CL,buy,3,-7,\n").matches("pnl") == "7500");
    Day configured(header + "p,@01,ESZ6,buy,1,10,\nq,@01,EUR,buy,1,10,\nr,@01,K,buy,1,10,\n",
                   {.multipliers = {{"E*", 2}, {"ES*", 50}}});
    CHECK(configured.table("positions", "symbol,cost") == "ESZ6,500 | EUR,20 | K,10");
  }

  TEST_CASE("a trade whose multiplier is not its book's is rejected, until the book is empty") {
    const std::string header = "action,id,time,symbol,side,quantity,price,multiplier\n";
    Day day(header + ",p,@01,K,buy,1,2,10\n,q,@02,K,buy,1,2,100\n");
    CHECK(day.rejected() == "3 multiplier");
    CHECK(day.says("[multipliers]"));
    CHECK(day.then(header + "cancel,p,,,,,,\n,q,@02,K,buy,1,2,100\n").unmatched("id,multiplier") == "q,100");
  }

  TEST_CASE("nothing matches across accounts or currencies, and a symbol is not held with and without one") {
    Day day(
        "id,time,account,symbol,currency,side,quantity,price\np,@01,X,K,JPY,buy,1,1\nq,@02,Y,K,JPY,sell,1,"
        "1\nr,@03,X,K,GBP,sell,1,1\ns,@04,X,K,,sell,1,1\n");
    CHECK(day.unmatched("account,currency,id") == "X,GBP,r | X,JPY,p | Y,JPY,q");
    CHECK(day.rejected() == "5 currency");
    CHECK(day.says("--currency"));
  }

  TEST_CASE("an opening never closes, and a closing never opens") {
    Day day(
        kEffects +
        "p,@02,K,buy,2,10,open,\nq,@03,K,sell,1,10,open,\nr,@04,K,sell,6,11,close,\ns,@05,K,buy,1,9,open,\n");
    CHECK(day.unmatched("id,quantity,effect") == "q,1,open | r,4,close | s,1,open");
    CHECK(day.table("positions", "quantity,lots,unmatched_close_quantity") == "0,2,-4");
    CHECK(day.then(kEffects + "o,@01,K,buy,4,8,open,\n").matches() == "o,r,4,12 | p,r,2,2");
  }

  TEST_CASE("a close that names a lot takes that lot and no other") {
    Day day(kEffects + "p,@01,K,buy,4,1,,\nq,@02,K,buy,4,2,,\nr,@03,K,sell,6,3,,q\n");
    CHECK(day.matches() == "q,r,4,4");
    CHECK(day.unmatched("id,quantity,effect,lot") == "p,4,open, | r,2,close,q");
  }

  TEST_CASE("a late trade takes its place in time") {
    Day day(kPlain + "q,@20,K,buy,2,7\nr,@30,K,sell,2,9\n");
    CHECK(day.then(kPlain + "p,@10,K,buy,2,4\n").matches() == "p,r,2,10");
  }

  TEST_CASE("a split keeps age, cost and the exact total, in one account or all") {
    Day day(kActions +
            ",p,@01,A,K,buy,1,10,\n,q,@02,A,K,buy,1,20,\n,r,@03,A,K,buy,1,30,\n,s,@03,B,K,sell,6,5,\nsplit,x,"
            "@04,A,K,,,,1:3\n");
    CHECK(day.unmatched("id,quantity,price") ==
          "p,0.333333333333333333,30 | q,0.333333333333333333,60 | r,0.333333333333333334,90 | s,6,5");
    day.then(kActions + "split,y,@05,,K,,,,2:1\n,t,@04,C,K,buy,1,8,\n,u,@06,D,K,buy,1,8,\n");
    CHECK(day.table("positions", "account,quantity,cost") == "A,2,60 | B,-12,-30 | C,2,8 | D,1,8");
    CHECK(day.then("action,id\ncancel,y\n").table("positions", "quantity") == "1 | -6 | 1 | 1");
  }

  TEST_CASE("an expiry closes whichever side is open, in whole or part") {
    Day day(kActions +
            ",p,@01,A,K,buy,5,2,\n,q,@02,B,K,sell,3,2,\nexpire,x,@03,A,K,,2,7,\nexpire,y,@04,,K,,,,\n");
    CHECK(day.matches() == "p,x,2,10 | p,y,3,-6 | q,y,3,6");
    CHECK(day.unmatched().empty());
  }

  TEST_CASE("an expiry that gives a currency closes only that book") {
    Day day(
        "action,id,time,account,symbol,currency,side,quantity,price,fee\n,p,@01,A,K,USD,buy,1,10,\n,q,@01,A,"
        "K,EUR,buy,1,10,\nexpire,x,@02,A,K,USD,,,12,5\n");
    CHECK(day.matches() == "p,x,1,-3");
  }

  TEST_CASE("figures past the limits are rejected, and totals past a decimal stay exact") {
    Day day(kFees +
            "p,@01,K,buy,1e15,1,\nq,@01,K,buy,1,-1e15,\nr,@01,K,buy,1e9,1e9,\ns,@01,K,buy,0,1,\nt,@01,K,buy,"
            "1,1,1e15\n");
    CHECK(day.rejected() == "2 quantity | 3 price | 4 quantity | 5 quantity | 6 fee");
    std::string csv = kPlain;
    for (int row = 0; row < 300; ++row) csv += std::to_string(row) + ",@01,K,buy,900000000000000,1000\n";
    CHECK(Day(csv).table("positions", "cost") == "270000000000000000000");
    CHECK(Day(csv, {.method = Method::kAverage}).says("10^19"));
  }

  TEST_CASE("a split or an expiry that could overflow a lot is rejected, in whichever order the rows come") {
    const std::string large = ",p,@01,A,K,buy,1e14,1,\n";
    for (const char* action : {"split,x,@02,,K,,,,1000000000:1\n", "expire,x,@02,A,K,,,1e9,\n"}) {
      CHECK(Day(kActions + large + action).says("10^19"));
      CHECK(Day(kActions + action + large).says("10^19"));
    }
  }
}

}  // namespace
}  // namespace deltamatch::test
