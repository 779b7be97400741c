#include <doctest/doctest.h>

#include <array>
#include <random>

#include "tests/support/fraction.hpp"
#include "values/arithmetic.hpp"

namespace deltamatch::test {
namespace {

std::string random_number(std::mt19937& random, unsigned whole_digits) {
  std::string text = std::to_string(1 + random() % 9);
  for (auto more = random() % whole_digits; more > 0; --more) text += static_cast<char>('0' + random() % 10);
  if (random() % 4 == 0) text = "0";
  text += '.';
  for (auto more = random() % (random() % 2 == 0 ? 3 : 18); more > 0; --more)
    text += static_cast<char>('0' + random() % 10);
  return text + static_cast<char>('1' + random() % 9);
}

TEST_SUITE("engine") {
  TEST_CASE("decimals are read exactly and printed plainly") {
    for (const auto& [text, plain] : std::initializer_list<std::pair<const char*, const char*>>{
             {"0", "0"},
             {"-0.0", "0"},
             {"+12.500", "12.5"},
             {".5", "0.5"},
             {"5.", "5"},
             {"007", "7"},
             {"1E-8", "0.00000001"},
             {"2.5e3", "2500"},
             {"100000000", "100000000"},
             {"1e-400", "0"},
             {"0.0000000000000000005", "0"},
             {"0.0000000000000000015", "0.000000000000000002"},
             {"-0.00000000000000000250001", "-0.000000000000000003"},
             {"99999999999999999999.999999999999999999", "99999999999999999999.999999999999999999"}}) {
      CHECK(Decimal(text).to_string() == plain);
    }
    for (const char* text : {"", "-", ".", "1.2.3", "1,5", "1e", "e5", "--1", "1 2", "NaN", "inf", "0x10",
                             "1e20", "1e99999999999", "1/", "1:"}) {
      CAPTURE(text);
      CHECK_FALSE(Decimal::parse(text).has_value());
    }
  }

  TEST_CASE("sums do not wrap") {
    const Decimal large("9e19");
    CHECK_THROWS_AS(large + large, std::overflow_error);
    Total total;
    for (int i = 0; i < 1000; ++i) total += -large;
    total += Decimal("-0.25");
    CHECK(total.to_string() == "-90000000000000000000000.25");
    CHECK_FALSE(total.to_decimal().has_value());
    for (int i = 0; i < 1000; ++i) total += large;
    CHECK(total.to_decimal() == Decimal("-0.25"));
  }

  TEST_CASE("ties round to the even digit, on either side of zero") {
    CHECK(fee_share(Decimal("0.0000000001"), 1, 2) == 0);
    CHECK(fee_share(Decimal("0.0000000003"), 1, 2) == Decimal("0.0000000002"));
    CHECK(fee_share(Decimal("-0.0000000003"), 1, 2) == Decimal("-0.0000000002"));
    CHECK(cost(Decimal("0.5"), {Decimal("-0.0000000005"), 1}) == Decimal("-0.0000000002"));
  }

  TEST_CASE("short and wide arithmetic both agree with exact fractions") {
    std::mt19937 random(7);
    for (int turn = 0; turn < 20'000; ++turn) {
      const std::array<std::string, 5> text{random_number(random, 11), random_number(random, 11),
                                            random_number(random, 5), '-' + random_number(random, 5),
                                            random() % 2 == 0 ? "1" : random_number(random, 2)};
      CAPTURE(text[0] + ' ' + text[1] + ' ' + text[2] + ' ' + text[3] + ' ' + text[4]);
      const auto [part, rest, high, low, size] =
          std::apply([](const auto&... all) { return std::array{Decimal(all)...}; }, text);
      const auto [p, r, h, l, s] =
          std::apply([](const auto&... all) { return std::array{fraction(all)...}; }, text);
      REQUIRE(part.to_string() == text[0]);
      REQUIRE(fee_share(low, part, part + rest).to_string() == text_of(half_even(l * p / (p + r), 10)));
      REQUIRE(profit(part, {high, size}, {low, size}, rest).to_string() ==
              text_of(half_even(p * (h - l) * s - r, 10)));
      REQUIRE(pooled_price(part, {high, size}, rest, {low, size}).to_string() ==
              text_of(half_even((p * h + r * l) / (p + r), 18)));
    }
  }

  TEST_CASE("times print in UTC with as many places as they need") {
    using namespace std::chrono;
    const Time noon = sys_days(year(2024) / 2 / 29) + hours(12);
    CHECK(deltamatch::to_string(noon) == "2024-02-29T12:00:00Z");
    CHECK(deltamatch::to_string(noon + milliseconds(50)) == "2024-02-29T12:00:00.050Z");
    CHECK(deltamatch::to_string(noon + microseconds(1)) == "2024-02-29T12:00:00.000001Z");
    CHECK(deltamatch::to_string(Time() - nanoseconds(1)) == "1969-12-31T23:59:59.999999999Z");
  }
}

}  // namespace
}  // namespace deltamatch::test
