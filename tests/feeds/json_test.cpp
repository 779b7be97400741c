#include "tests/support/day.hpp"

namespace deltamatch::test {
namespace {

std::string object(const std::string& id, const std::string& more = "") {
  return R"({"id":")" + id + R"(","time":"@01","symbol":"K","side":"buy","quantity":1,"price":2)" + more +
         "}";
}

TEST_CASE("JSON is read as lines, as an array, or as objects one after another") {
  const std::string first =
      R"({"ID": 7, "Time": "@01", "symbol": "\u00e9", "qty": 0.100000000000000001, "side": "B", "price": "1e2", "fee": null, "tags": [1, {"a": "}"}]})";
  const std::string edit = R"({"action": "amend", "ref": "7", "price": 3})";
  for (const std::string& text : {first + '\n' + edit, "[\n " + first + ",\n " + edit + "\n]\n",
                                  '[' + first + ',' + edit + ']', "{\n" + first.substr(1) + '\n' + edit}) {
    CAPTURE(text);
    CHECK(Day(text).unmatched("id,symbol,quantity,price,fee,tags") ==
          R"(7,é,0.100000000000000001,3,,[1, {"a": "}"}])");
  }
}

TEST_CASE("a broken object costs no other, in lines or in an array") {
  const std::string deep = R"(,"x":)" + std::string(64, '[') + std::string(64, ']');
  const std::string deep_enough = R"(,"x":)" + std::string(63, '[') + std::string(63, ']');
  for (const bool array : {false, true}) {
    std::string text = array ? "[" : "";
    for (const std::string& row :
         {object("p"), object("q").substr(0, 20), object("r", deep), std::string("5"),
          object("s", R"(,"price":3)"), object("t", R"(,"fee":"x")"), object("u", deep_enough)}) {
      text += row + (array ? ",\n" : "\n");
    }
    Day day(text + object("v") + (array ? "]" : ""));
    CHECK(day.unmatched("id") == "p | u | v");
    CHECK(day.rejected() == "2 | 3 | 4 | 5 price | 6 fee");
    CHECK(contains(day.summary.rejects.at(1).reason, "64"));
  }
}

TEST_CASE("an array on one line may be of any length, and must be closed") {
  std::string text = "[";
  for (int row = 0; row < 20'000; ++row) text += object(std::to_string(row)) + ',';
  Day whole(text + object("bad", R"(,"fee":"x")") + ']');
  CHECK(whole.summary.accepted == 20'000);
  CHECK(whole.rejected() == "20001 fee");
  CHECK(Day(text).says("not closed"));
  CHECK_THROWS_WITH_AS(Day('[' + object("p", R"(,"x":")" + std::string(2'000'000, 'x') + '"') + ']'),
                       doctest::Contains("1 MiB"), InputError);
}

TEST_CASE("a first line that is cut, or an object cut inside another, costs no other row") {
  CHECK(Day(object("p").substr(9) + '\n' + object("q")).unmatched("id") == "q");
  CHECK(
      Day("[" + object("p", R"(,"n":{"a":1)").substr(0, 84) + ",\n" + object("q") + ",\n" + object("r") + ']')
          .unmatched("id") == "q | r");
  CHECK(Day(object("p", R"(,"n":tru)")).rejected() == "1 n");
}

TEST_CASE("JSON keeps its decimal point, and its splits stay for all accounts, whatever the defaults") {
  Day day(object("p", R"(,"account":"A","fee":1.250)") + R"(
{"action":"split","time":"@02","symbol":"K","ratio":"2:1"})",
          {}, {.decimal = "comma", .account = "B"});
  CHECK(day.unmatched("quantity,fee") == "2,1.25");
}

TEST_CASE("brackets without end are refused") {
  CHECK_THROWS_WITH_AS(Day(std::string(100'000, '[')), doctest::Contains("array of objects"), InputError);
}

}  // namespace
}  // namespace deltamatch::test
