#include <algorithm>
#include <random>

#include "feeds/byte_scan.hpp"
#include "tests/support/day.hpp"

namespace deltamatch::test {
namespace {

using namespace std::string_literals;

const std::string kHeader = "id,time,symbol,side,quantity,price\n";

std::string refusal(const std::string& text, const ReadOptions& options = {}) {
  try {
    const Day day(text, {}, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "(was read)";
}

TEST_CASE("files as people save them read as the clean one does") {
  for (
      const std::string& text : {
          kHeader + "p,@01,K,sell,1200,3.5"s,
          "\uFEFFid,time,symbol,side,quantity,price\r\np,@01,K,sell,1200,3.5\r\n\r\n"s,
          "id,time,symbol,side,quantity,price\rp,@01,K,sell,1200,3.5\r"s,
          "Price;Qty;Side;Ticker;Date/Time;Trade ID\n3,5;1.200;S;K;@01;p\n"s,
          "ID\tTIME\tSYMBOL\tQUANTITY\tPRICE\np\t@01\tK\t-1200\t$3.50\n"s,
          "\"id\",\"time\",\"symbol\",\"side\",\"quantity\",\"price\",\n\"p\",\"@01\",\"K\",\"SLD\",\"1,200\",\"3.5\",\n"s,
          "Trades, May\n\n" + kHeader + ",,,,,\n p , @01 ,\u00A0K, Sell ,1.2e3, 3.5 \n" + kHeader,
          "id,time,Stock,Asset Type,Type,quantity,price\np,@01,K,Equity,Sell,1200,3.5\n"s,
          "id,time,symbol,Order Type,quantity,price\np,@01,K,Limit,-1200,3.5\n"s,
          "id,date,time,symbol,action,shares,price\np,11 May 2026,10:01 AM,K,Sell,-1200,3.5\n"s,
      }) {
    CAPTURE(text);
    Day day(text);
    CHECK(day.unmatched("id,time,symbol,side,quantity,price") == "p,2026-05-11T10:01:00Z,K,sell,1200,3.5");
    CHECK(day.rejected().empty());
  }
}

TEST_CASE("a sign on one quantity never turns a row that says Sell into a buy") {
  const std::string rows = ",quantity,price\np,@01,K,Buy,10,5\nq,@02,K,Sell,5,5\nr,@03,K,Sell,-2,5\n";
  CHECK(Day("id,time,symbol,Type" + rows).unmatched("id,quantity") == "p,3");
  const Day unknown("id,time,symbol,What" + rows);
  CHECK(unknown.rejected() == "3 What");
  CHECK(unknown.says("contradicts the quantity's sign"));
  CHECK(Day::with_profile("signed_quantity = true", "id,time,symbol,Rating" + rows).rejected().empty());
}

TEST_CASE("an empty file, or a header alone, is an empty day") {
  for (const std::string& text : {""s, "\n\n"s, "\uFEFF"s, kHeader, "[]"s, "time,symbol,quantity,price"s}) {
    CHECK(Day(text).summary.read == 0);
  }
}

TEST_CASE("a bad row is named by line, column and value, and costs no other") {
  Day day(
      "Id,Time,Symbol,Side,Qty,Price\np,@01,K,buy,1,5\nq,@02,K,buy,many,5\nr,soon,K,buy,1,5\ns,@03,K,hold,1,"
      "5\nt,@04,,buy,1,5\n"
      "u,@05,K,buy,1\nv,@06,K,buy,1,5,6\nw,@07,\"K,buy,1,5\nx,@08,K,buy,-1,5\ny,@09,K\xE9,buy,1,5\nz,@10,K,"
      "buy,1,5\n");
  CHECK(day.rejected() == "3 Qty | 4 Time | 5 Side | 6 Symbol | 7 | 8 | 9 | 10 Qty | 11 Symbol");
  CHECK(contains(to_string(day.summary.rejects.at(0)), "day:3: Qty \"many\": is not a number"));
  CHECK(day.unmatched("id") == "p | z");
}

TEST_CASE("quoted cells hold delimiters, quotes and line ends, across any block's edge") {
  std::string csv = "id,time,symbol,side,quantity,price,note\n";
  constexpr std::size_t kRowCount = 9000;
  for (std::size_t row = 0; row < kRowCount; ++row)
    csv += std::to_string(row) + ",@01,K,buy,1,1,\"a,\n\"\"b\"\"\nc\"\n";
  Day day(csv + "inches,@01,K,buy,1,1,5\" pipe\nbad,@01,K,buy,x,1,\n");
  CHECK(day.rejected() == std::to_string(3 * kRowCount + 3) + " quantity");
  const auto rows = day.engine.unmatched();
  REQUIRE(rows.size() == kRowCount + 1);
  CHECK(std::ranges::count(rows, "a,\n\"b\"\nc",
                           [](const Trade& row) { return row.attributes.at("note"); }) == kRowCount);
  CHECK(rows.back().attributes.at("note") == "5\" pipe");
}

TEST_CASE("a row in another delimiter, or all in quotes, is rejected and not taken for a note") {
  const Day day(kHeader +
                "p;2026-05-11 10:05;BRK B;sell;100;11\n\"q,2026-05-11 10:06,AAPL,sell,5,\"\"1,010.00\"\"\"\n"
                "r\t\tBRK B\tsell\t100\t11\nPrices are as of 05/11/2026; they may be late\n");
  CHECK(day.rejected() == "2 | 3 | 4");
  CHECK(day.summary.skipped.at("note") == 1);
}

TEST_CASE("rows between two stray quotes are rejected aloud") {
  Day day(
      "id,time,symbol,side,quantity,price,note\np,@01,K,buy,1,1,\"rush\nq,@02,K,buy,1,1,\nr,@03,K,buy,1,1,"
      "12\"\n"
      "s,@04,K,buy,1,1,\"a list\n1,2,3,4,5,6,7\"\n");
  CHECK(day.rejected() == "2");
  CHECK(day.says("on 3 lines"));
  CHECK(day.unmatched("id") == "s");
}

TEST_CASE("rows above the header are read") {
  Day day("Sorted by id\n1,@01,K,buy,1,5\n2,@02,K,buy,x,5\n" + kHeader + "p,@03,K,buy,1,5\n");
  CHECK(day.unmatched("id") == "1 | p");
  CHECK(day.rejected() == "3 quantity");
  CHECK(day.summary.read == 5);
}

TEST_CASE("a placeholder is no id, and an id that a spreadsheet rounded is rejected") {
  for (const std::string& none : {"--"s, "NULL"s, "N/A"s}) {
    std::string csv = "id,lot,order,time,symbol,side,quantity,price\n";
    for (const std::string& lot : {none, ""s, ""s}) csv += none + ',' + lot + ',' + none + ",@01,K,buy,1,5\n";
    CHECK(Day(csv).unmatched("effect,order") == "open, | open, | open,");
  }
  CHECK(Day(kHeader + "A-E+15,@01,K,buy,1,5\n1.23457E+15,@01,K,buy,1,5\n").rejected() == "3 id");
}

TEST_CASE("a spreadsheet's zero, and its day zero, are read as they are meant") {
  CHECK(Day("date,time,symbol,side,quantity,price,fee\n2026-05-11,1899-12-30 09:30:00,K,buy,1,5, $- \n")
            .unmatched("time,fee") == "2026-05-11T09:30:00Z,0");
}

TEST_CASE("columns that may have shifted are never booked") {
  const std::string header = "id,time,symbol,side,quantity,price,fee\n";
  CHECK(Day(header + "p,@01,K,buy,10,1,250.50,\nq,@01,K,buy,10,2,\n").rejected() == "2");
  CHECK(Day(header + "p,@01,K,buy,10,1,,\nq,@01,K,buy,10,2,3,\n").unmatched("price,fee") == "1, | 2,3");
  CHECK(
      contains(refusal(kHeader + "id,time,symbol,side,price,quantity\np,@01,K,buy,5,99\n"), "another order"));
}

TEST_CASE("a line over 1 MiB is refused, and the rows around it count") {
  const std::string long_line = "q,@02,K,buy,1," + std::string(3'000'000, '9') + '\n';
  Day day(kHeader + "p,@01,K,buy,1,5\n" + long_line + "r,@03,K,buy,x,5\ns,@03,K,buy,1,5\n");
  CHECK(day.rejected() == "3 | 4 quantity");
  CHECK(day.says("1 MiB"));
  CHECK(day.unmatched("id") == "p | s");
  CHECK(contains(refusal(long_line), "line 1 is over 1 MiB"));
}

TEST_CASE("a file that cannot be read at all says what it lacks") {
  CHECK(contains(refusal("when,symbol,side,quantity,cost\n@01,K,buy,1,1\n"),
                 "no column for time, price among \"when\""));
  CHECK(contains(refusal("time,symbol,way,quantity,price\n@01,K,sell,10,1\n"), "no column for side"));
  CHECK(contains(refusal("time,symbol,side,quantity,price,Price\n@01,K,buy,1,2,3\n"), "two columns called"));
  CHECK(contains(refusal("PK\x03\x04...."), "save it as CSV"));
  CHECK(contains(refusal(kHeader, {.timezone = "Mars/Olympus"}), "unknown time zone"));
  CHECK(contains(refusal(kHeader, {.profile = "nosuch"}), "ibkr-flex"));
}

TEST_CASE("encodings are read by their mark or by their name") {
  std::string utf16 = "\xFF\xFE";
  for (const char c : kHeader + "p,2026-05-11,\xE9,buy,1,5\n") utf16 += {c, '\0'};
  CHECK(Day(utf16).unmatched("symbol") == "é");
  CHECK(contains(refusal(utf16.substr(2)), "--encoding"));
  const std::string latin = kHeader + "p,@01,\xE9,buy,1,5\n";
  CHECK(Day(latin).says("--encoding"));
  CHECK(Day(latin, {}, {.encoding = "windows-1252"}).unmatched("symbol") == "é");
}

TEST_CASE("text stays text: leading zeros are kept, and a formula is guarded and read back") {
  Day day("id,time,account,symbol,side,quantity,price,=note\n+1,@01,007,=A1,buy,1,-5,''-x\n");
  CHECK(day.unmatched("id,account,symbol,price,'=note") == "'+1,007,'=A1,-5,''-x");
  CHECK(Day(table_csv(day.engine, "unmatched")).engine.unmatched().at(0).attributes.at("=note") == "'-x");
}

TEST_CASE("the scan finds what a plain loop finds, with each kind of vector that this processor has") {
  std::mt19937 random(3);
  for (const ByteScan::Kernel kernel : ByteScan::kernels()) {
    for (std::size_t size = 0; size < 400; ++size) {
      std::string text;
      while (text.size() < size)
        text += random() % 3 == 0 ? ",\n\""[random() % 3] : static_cast<char>(random());
      const auto is_edge = [&](std::size_t at) { return at >= size || text[at] == ',' || text[at] == '\n'; };
      std::vector<std::uint32_t> marks;
      std::vector<std::uint32_t> stops;
      for (std::uint32_t at = 0; at < size; ++at) {
        if (is_edge(at) || text[at] == '"') marks.push_back(at);
        const bool is_low = static_cast<signed char>(text[at]) <= '\'';
        if (text[at] == '\n' || text[at] == '"' ||
            (is_low && (at == 0 || is_edge(at - 1) || is_edge(at + 1))))
          stops.push_back(at);
      }
      ByteScan scan(kernel);
      const ByteScan::Found found = scan.find(text, ',');
      REQUIRE(std::ranges::equal(found.marks, marks));
      REQUIRE(std::ranges::equal(found.stops, stops));
    }
  }
}

}  // namespace
}  // namespace deltamatch::test
