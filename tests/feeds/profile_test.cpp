#include "tests/support/day.hpp"

namespace deltamatch::test {
namespace {

TEST_CASE("a profile says what columns and words mean, and which rows are not trades") {
  Day day = Day::with_profile(R"(
    timezone = "America/Chicago"
    session_start = "17:00"
    currency = "USD"
    columns = { id = "Nr", time = "When", symbol = "What", side = "Way", quantity = "Lots", price = "At", account = "Who" }
    fee = [{ column = "Paid", sign = -1 }, { column = "Levy", currency = "Levy in" }]
    words.side = { buy = "+", sell_to_open = "-" }
    aliases = { accounts = { 17 = "Main" }, symbols = { "K.N" = "K" } }
    rule = [{ when = { Kind = ["cash"] }, skip = "cash movement" },
            { when = { Kind = "merger" }, reject = "moves a position" },
            { when = { Kind = "future" }, derivative = true }]
  )",
                              "Nr,When,Who,What,Way,Lots,At,Paid,Levy,Levy in,Kind,id\n"
                              "1,2026-05-15 16:59,17,K.N,+,2,5,-1,0.25,USD,stock,x\n"
                              "2,2026-05-15 17:00,17,K,-,1,5,-1,3,EUR,stock,\n"
                              "3,2026-05-15 17:00,17,,,,,,,,CASH,\n"
                              "4,2026-05-15 17:00,17,K,+,1,5,,,,merger,\n"
                              "5,2026-05-15 17:00,17,F,+,1,5,,,,future,\n");
  CHECK(day.unmatched("id,trade_date,account,symbol,currency,side,fee,foreign_fee,source_id") ==
        "1,2026-05-15,Main,K,USD,buy,1.25,,x | 2,2026-05-18,Main,K,USD,sell,1,3 EUR,");
  CHECK(day.summary.skipped.at("cash movement") == 1);
  CHECK(day.rejected() == "5 Kind | 6 multiplier");
  CHECK(contains(day.summary.notes.back(), "another currency"));
}

TEST_CASE("a profile can be laid over a built-in one, and its own rules come first") {
  Day day =
      Day::with_profile("base = 'schwab'\nrule = [{ when = { Action = 'Journal' }, skip = 'journal' }]",
                        "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
                        "03/05/2026,Journal,Q,Q,-3,,,\n03/04/2026,Buy,Q 03/06/2026 5.00 P,PUT,1,$2,,\n");
  CHECK(day.unmatched("trade_date,currency,multiplier") == "2026-03-04,USD,100");
  CHECK(day.summary.skipped.at("journal") == 1);
}

TEST_CASE("a fault in a profile is named by its place") {
  for (const auto& [profile, words] : std::initializer_list<std::pair<const char*, const char*>>{
           {"\n[columns]\nprize = 'P'", "profile.toml:3:1: unknown key \"prize\""},
           {"timezone = 5", "profile.toml:1:12: expected text"},
           {"[[fee]]\nsign = 1", "`column` is required"},
           {"session_start = '25:00'", "time of day"},
           {"base = 'nosuch'", "profile.toml:1:8: expected one of"},
           {"ties = 'any'", "oldest_first or newest_first"},
           {"columns.price = 'Pxx'", "lacks the profile's column \"pxx\" for price"},
           {"= 1", "profile.toml:1:1"}}) {
    CHECK_THROWS_WITH_AS(Day::with_profile(profile, "time,symbol,side,quantity,price\n"),
                         doctest::Contains(words), InputError);
  }
}

TEST_CASE("an Interactive Brokers Flex file is known by its header") {
  Day day(
      "ClientAccountID,CurrencyPrimary,AssetClass,Symbol,Multiplier,TradeID,TransactionID,DateTime,TradeDate,"
      "Buy/Sell,Quantity,TradePrice,Taxes,"
      "IBCommission,IBCommissionCurrency,Open/CloseIndicator\n"
      "U1,USD,OPT,K C50,100,11,901,20260511;093000,20260511,BUY,2,1.5,-0.1,-1.3,USD,O\n"
      "U1,CHF,CASH,USD.CHF,1,12,902,20260511;093100,20260511,SELL,-50,0.9,0,0,CHF,\n"
      "U1,USD,OPT,K C50,100,13,903,20260512;100000,20260512,SELL,-3,2,0,-1.5,USD,C;O\n");
  CHECK(day.matches("open_id,close_id,open_time,fees,pnl") == "901,903,2026-05-11T13:30:00Z,2.4,97.6");
  CHECK(day.unmatched("account,side,quantity,effect,TradeID") == "U1,sell,1,open,13");
  CHECK(day.summary.skipped.at("currency conversion") == 1);
}

TEST_CASE("the default account and currency are for trades, and move no trade that an edit names") {
  Day day("id,time,account,symbol,side,quantity,price\np,@01,Other,K,buy,1,1\nq,@01,,K,buy,1,1\n", {},
          {.account = "Mine", .currency = "EUR"});
  day.then("action,id,time,symbol,price,ratio\namend,p,,,4,\nsplit,x,@02,K,,2:1\n");
  CHECK(day.unmatched("account,currency,quantity,price") == "Mine,EUR,2,0.5 | Other,EUR,1,4");
}

}  // namespace
}  // namespace deltamatch::test
