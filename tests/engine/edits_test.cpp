#include "tests/support/day.hpp"

namespace deltamatch::test {
namespace {

const std::string kRows = "action,id,ref,time,account,symbol,side,quantity,price,fee\n";
const std::string kRoundTrip = kRows + ",p,,@01,A,K,buy,6,2,\n,q,,@02,A,K,buy,6,3,\n,r,,@03,A,K,sell,6,9,\n";

TEST_SUITE("engine") {
  TEST_CASE("busting an opening matches its closing again, and busting a closing brings the lot back") {
    CHECK(Day(kRoundTrip + "cancel,x,p,,,,,,,\n").matches() == "q,r,6,36");
    CHECK(Day(kRoundTrip + "cancel,r,,,,,,,,\n").unmatched("id,quantity") == "p,6 | q,6");
  }

  TEST_CASE("an amendment replaces what it gives, and the trade keeps its id and seq") {
    Day day(kRoundTrip + "amend,x,q,,,,,,4,\namend,y,x,,,,,7,,\n");
    CHECK(day.unmatched("seq,id,quantity,price") == "2,q,7,4");
    CHECK(day.then(kRows + "amend,z,p,,B,,,,,\n").unmatched("account,id,quantity") == "A,q,1 | B,p,6");
    CHECK(day.then(kRows + "amend,w,p,2026-05-13T09:00:00Z,,,,,,\n").unmatched("trade_date") ==
          "2026-05-11 | 2026-05-13");
  }

  TEST_CASE("a trade that an amendment moves must fit the multiplier and currency of where it goes") {
    const std::string header = "action,id,time,account,symbol,currency,side,quantity,price,multiplier\n";
    Day day(header +
                ",p,@01,A,EZ,,buy,1,1,\n,q,@01,B,EZ,USD,buy,1,1,\namend,p,,,ES,,,,,\namend,p,,B,,,,,,\namend,"
                "p,,,ES,,,,,50\n",
            {.multipliers = {{"ES", 50}}});
    CHECK(day.rejected() == "4 multiplier | 5 currency");
    CHECK(day.unmatched("symbol,multiplier") == "ES,50 | EZ,1");
  }

  TEST_CASE("a late fee for a part-used carried lot is rejected, and not lost as a duplicate") {
    Day first(kRows + ",p,,@01,A,K,buy,6,2,\n,r,,@03,A,K,sell,2,9,\n");
    CHECK(Day(table_csv(first.engine, "unmatched"))
              .then(kRows + ",p,,@01,A,K,buy,6,2,3\n")
              .says("carried lot"));
  }

  TEST_CASE("a cancelled trade stays cancelled") {
    Day day(kRoundTrip + "amend,x,q,,,,,,4,\ncancel,y,x,,,,,,,\n");
    day.then(kRows +
             ",q,,@02,A,K,buy,6,3,\n,q,,@02,A,K,buy,6,4,\ncancel,z,q,,,,,,,\namend,x,q,,,,,,4,\namend,w,q,,,,"
             ",,5,\n");
    CHECK(day.summary.duplicates == 4);
    CHECK(day.rejected() == "6 ref");
    CHECK(day.unmatched().empty());
  }

  TEST_CASE("an edit with no id of its own is a duplicate only if it changes nothing") {
    Day day(kRoundTrip + "amend,q,,,,,,,4,\namend,q,,,,,,,4,\namend,q,,,,,,,5,\namend,q,,,,,,,4,\n");
    CHECK(day.summary.duplicates == 1);
    CHECK(day.unmatched("price") == "4");
  }

  TEST_CASE("edits that come first wait, and apply in order, each followed by those that wait on it") {
    Day day(kRows + "amend,c,a,,,,,,3,\namend,a,p,,,,,,1,\namend,b,p,,,,,,2,\ncancel,x,nobody,,,,,,,\n");
    CHECK(day.table("pending", "id") == "c | a | b | x");
    CHECK(day.then(kRows + ",p,,@01,A,K,buy,1,9,\n").unmatched("price") == "2");
    CHECK(day.table("pending", "ref") == "nobody");
  }

  TEST_CASE("a waiting edit that cannot apply becomes a reject, at its own line") {
    Day day(kRows + "cancel,x,p,,,,,,,\namend,y,p,,,,,2,,\n,p,,@01,A,K,buy,1,9,\n");
    CHECK(day.rejected() == "3 ref");
    CHECK(day.table("pending", "id").empty());
    CHECK(day.unmatched().empty());
  }

  TEST_CASE("a cancel waits for the trade that fits what it gives") {
    Day day(kRows + ",5,,@01,A,K,buy,1,1,\ncancel,x,5,,B,,,,,\n,5,,@02,B,K,buy,2,1,\n");
    CHECK(day.unmatched("account") == "A");
  }

  TEST_CASE("among trades with one id the edit's fields choose, or it is rejected") {
    const std::string header = "action,id,ref,time,trade_date,symbol,side,quantity,price\n";
    Day day(header +
            ",5,,2026-05-11T10:00:00Z,,K,buy,1,1\n,5,,2026-05-12T10:00:00Z,,K,buy,2,1\ncancel,x,5,,,,,,\n");
    CHECK(day.says("several"));
    CHECK(day.then(header + "cancel,x,5,,2026-05-12,,,,\n").unmatched("quantity") == "1");
  }

  TEST_CASE("a resend counts once, and the same id with other figures is a conflict") {
    Day day(kRoundTrip +
            ",r,,@03,A,K,sell,6,9,\n,r,,@40,A,K,sell,6.0,9,\n,r,,@03,A,K,sell,5,9,\n,r,,@03,A,L,sell,5,9,\n");
    CHECK(day.summary.duplicates == 2);
    CHECK(day.rejected() == "7 id");
    CHECK(day.says("conflict"));
    CHECK(day.summary.rejects.at(0).text == ",r,,2026-05-11T10:03:00Z,A,K,sell,5,9,");
    CHECK(day.unmatched("symbol,id") == "K,q | L,r");
  }

  TEST_CASE("a resend may supply a fee that was not known, once") {
    Day day(kRoundTrip +
            ",q,,@02,A,K,buy,6,3,0.75\n,q,,@02,A,K,buy,6,3,0.75\n,q,,@02,A,K,buy,6,3,\n,q,,@02,A,K,buy,6,3,0."
            "8\n");
    CHECK(day.unmatched("id,fee") == "q,0.75");
    CHECK(day.summary.duplicates == 2);
    CHECK(day.rejected() == "8 id");
  }

  TEST_CASE("without ids, twins are two trades and a second load adds nothing") {
    const std::string twins = "time,symbol,side,quantity,price\n@01,K,buy,3,4\n@01,K,buy,3,4\n";
    Day day(twins);
    CHECK(day.then(twins).summary.duplicates == 2);
    day.then("fee,time,symbol,side,quantity,price,venue\n1,@01,K,B,3.0,4,X\n");
    // Stores hold derived ids, so a later release must derive the same.
    CHECK(day.unmatched("id,fee") == "t65dfbabeb2613395,1 | t8a1fa23fdf3802d3,");
  }

  TEST_CASE("a carried lot knows its trade's resend, and can be edited only while whole") {
    Day first(kRows + ",p,,@01,A,K,buy,6,2,3\n,q,,@02,A,K,buy,6,3,\n,r,,@03,A,K,sell,2,9,\n");
    Day next(table_csv(first.engine, "unmatched"));
    next.then(kRows + ",p,,@01,A,K,buy,6,2,3\namend,x,p,,,,,,1,\namend,y,q,,,,,8,,\n");
    CHECK(next.summary.duplicates == 1);
    CHECK(next.rejected() == "3 ref");
    CHECK(next.unmatched("id,quantity,original_quantity") == "p,4,6 | q,8,8");
  }

  TEST_CASE("a database's change row replaces every field, and its insert revives a deleted trade") {
    Engine engine;
    Trade row{.id = "k",
              .time = Time(),
              .symbol = "K",
              .side = Side::kBuy,
              .quantity = 1,
              .price = 2,
              .fee = 3,
              .whole_row = true};
    engine.submit(row);
    row.action = Action::kAmend;
    row.fee.reset();
    engine.submit(row);
    CHECK_FALSE(engine.unmatched().at(0).fee.has_value());
    engine.submit(Trade{.action = Action::kCancel, .id = "k"});
    row.action = Action::kNew;
    row.quantity = 5;
    CHECK(engine.submit(row).accepted == 1);
    CHECK(engine.unmatched().at(0).seq == 1);
    CHECK(engine.unmatched().at(0).quantity == Decimal(5));
  }
}

}  // namespace
}  // namespace deltamatch::test
