#include "tests/support/day.hpp"

namespace deltamatch::test {
namespace {

std::string message(const std::string& fields, const std::string& version = "4.4") {
  return "8=FIX." + version + "|9=0|" + fields + "|10=000|\n";
}

/// Fields given first win over the usual ones after them.
std::string report(const std::string& fields, const std::string& version = "4.4") {
  return message("35=8|" + fields + "|1=D|55=K|54=1|32=10|31=4|52=20260511-14:00:00", version);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

TEST_CASE("a log is read whatever its separator, prefixes and line ends") {
  const std::string log =
      report("17=p|150=F|58=per FIX.4.4|8=FIX") + report("17=q|150=F|43=Y") + report("17=q|150=F|97=Y");
  for (const std::string& text :
       {log, replaced(log, "|", "\x01"), replaced(log, "|", "^A"), replaced(log, "\n", ""),
        "started\n" + replaced(log, "8=FIX.4.4|9", "[14:00:01] <in> 8=FIX.4.4|9")}) {
    Day day(text);
    CHECK(day.unmatched("id,account,time") == "p,D,2026-05-11T14:00:00Z | q,D,2026-05-11T14:00:00Z");
    CHECK(day.summary.duplicates == 1);
  }
}

TEST_CASE("a log with no line ends may be of any length") {
  std::string log;
  for (int row = 0; row < 15'000; ++row) log += replaced(report("150=F|17=" + std::to_string(row)), "\n", "");
  CHECK(Day(log + report("150=F|17=bad|31=x")).rejected() == "15001 tag 31");
}

TEST_CASE("up to 4.2, tag 20 says whether a report is a fill, a correction or a bust") {
  Day day(report("17=p|20=0|150=2", "4.2") + report("17=q|20=0|150=1", "4.2") +
          report("17=x|20=1|19=p|150=2", "4.2") + report("17=y|20=2|19=q|150=1|32=7", "4.2") +
          report("17=z|20=3|150=2", "4.2") + report("17=w|20=0|150=2|32=0", "4.1"));
  CHECK(day.unmatched("id,quantity") == "q,7");
}

TEST_CASE("a correction keeps its trade's time, and a bust of it may carry zeros") {
  Day day(report("17=p|150=F|60=20260511-13:00:00") + report("17=x|150=G|19=p|31=4.5|60=20260512-09:00:00"));
  CHECK(day.unmatched("time,trade_date,price") == "2026-05-11T13:00:00Z,2026-05-11,4.5");
  CHECK(day.then(report("17=w|150=G|19=p|55=L")).table("pending", "id") == "w");
  CHECK(day.then(report("17=y|150=H|19=x|32=0|31=0")).unmatched().empty());
}

TEST_CASE("acknowledgements, other messages and a spread's summary are skipped") {
  Day day(report("17=p|150=0") + report("17=q|150=I") + message("35=0") + report("17=r|150=F|442=3") +
          report("17=s|150=F|442=2"));
  CHECK(day.unmatched("id") == "s");
  CHECK(day.summary.skipped.at("report of no fill") == 2);
}

TEST_CASE("contracts do not net, and need a multiplier") {
  Day day(report("17=p|150=F|167=FUT|200=202703|231=20") +
          report("17=q|150=F|54=2|167=OPT|541=20270319|201=0|202=45.50|231=100") +
          report("17=r|150=F|167=FUT|200=202706"));
  CHECK(day.unmatched("symbol") == "K 202703 | K 20270319 P 45.5");
  CHECK(day.rejected() == "3 multiplier");
}

TEST_CASE("fees are summed by their types, and one in another currency is kept apart") {
  Day day(report("17=p|150=F|12=0.02|13=1") + report("17=q|150=F|12=0.01|13=2") +
          report("17=r|150=F|15=USD|12=1|136=3|137=0.1|891=1|137=0.5|137=9|138=EUR|55=L") +
          report("17=s|150=F|12=1|13=6"));
  CHECK(day.unmatched("fee,foreign_fee") == "0.2, | 0.4, | 2.5,9 EUR");
  CHECK(day.rejected() == "4 tag 13");
}

TEST_CASE("a short sale is no effect, and a profile may choose the symbol's tags or ignore tag 77") {
  const std::string log = report("17=p|150=F|48=US1") + report("17=q|150=F|54=5|32=1|48=US1") +
                          report("17=r|150=F|54=2|77=O|48=US1|32=2");
  CHECK(Day(log).unmatched("symbol,quantity") == "K,9 | K,2");
  CHECK(Day::with_profile("fix = { symbol_tags = [48], ignore_effect = true }", log)
            .unmatched("symbol,quantity") == "US1,7");
}

TEST_CASE("trade capture reports book the side that has an account") {
  const auto capture = [](const std::string& fields) {
    return message("35=AE|" + fields +
                   "|55=K|32=3|31=4|60=20260511-14:00:00|552=2|54=1|37=theirs|54=2|37=ours|1=D|12=0.5");
  };
  Day day(capture("571=p|487=0") + capture("571=q") + capture("571=x|572=p|487=2|32=8") +
          capture("571=y|572=q|856=6") + capture("571=z|856=1"));
  CHECK(day.unmatched("id,account,side,quantity,order,fee") == "p,D,sell,8,ours,0.5");
}

TEST_CASE("CME's wrapped reports are read, and their busts name the end of an id") {
  const auto wrapped = [](const std::string& inner) {
    return message("35=n|212=9|213=<RTRF>" + replaced(inner, "\n", "") + "</RTRF>", "4.2");
  };
  Day day(wrapped(report("17=64:M:55TN0000071|150=2|20=0", "4.2")) +
          wrapped(report("17=64:M:56TN0000072|150=2|20=0", "4.2")) +
          wrapped(report("17=x|150=H|20=1|19=TN0000071", "4.2")));
  CHECK(day.unmatched("id") == "64:M:56TN0000072");
  CHECK(day.summary.read == 3);
}

TEST_CASE("a fill with no quantity, or a bust that has lost its start, is rejected and not skipped") {
  CHECK(Day(message("35=8|17=p|20=0|150=2|55=K", "4.2") + "35=8|17=x|150=H|19=q|\n").rejected() ==
        "1 tag 32 | 2");
}

TEST_CASE("a report that is cut short is rejected, and the next is read") {
  const std::string whole = report("17=q|150=F");
  Day day(whole.substr(0, 50) + '\n' + whole.substr(0, 50) + report("17=r|150=F") + whole.substr(12));
  CHECK(day.rejected() == "1 | 2 | 3");
  CHECK(day.unmatched("id") == "r");
}

}  // namespace
}  // namespace deltamatch::test
