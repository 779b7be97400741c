// decimal.hpp, trade.hpp, tables.hpp and settings.hpp.
#pragma once

#include <cstdint>
#include <deltamatch/decimal.hpp>
#include <deltamatch/settings.hpp>
#include <deltamatch/tables.hpp>
#include <deltamatch/trade.hpp>
#include <sstream>
#include <stdexcept>
#include <type_traits>

#include "check.hpp"

namespace compatibility {

static_assert(std::is_same_v<Seq, std::uint64_t>);
static_assert(std::is_same_v<Time, std::chrono::sys_time<std::chrono::nanoseconds>>);
static_assert(std::is_same_v<Date, std::chrono::sys_days>);
static_assert(sizeof(Int128) == 16 && sizeof(UInt128) == 16);
static_assert(Decimal::kPlaces == 18 && Decimal::kUnitsPerOne == 1'000'000'000'000'000'000);
static_assert(!std::is_constructible_v<Decimal, double>);
static_assert((Decimal(2) + 3 - Decimal(1U)).units() == 4 * Decimal::kUnitsPerOne);
static_assert(-Decimal::from_units(1) < Decimal() && Total(Decimal(1)) > Total());

inline void check_decimals() {
  Decimal sum("0.1");
  sum += Decimal("0.25");
  sum -= 1;
  CHECK(sum.to_string() == "-0.65");
  CHECK(Decimal::parse("1E-8") == Decimal::from_units(10'000'000'000));
  CHECK(Decimal::parse("0.0000000000000000025") == Decimal::from_units(2));
  CHECK(!Decimal::parse("ten") && !Decimal::parse("1E20"));
  CHECK(throws<std::invalid_argument>([] { return Decimal("ten"); }));
  const Decimal large("99000000000000000000");
  CHECK(throws<std::overflow_error>([&] { return large + large; }));
  CHECK(throws<std::overflow_error>([&] { return -large - large; }));

  Total total = large;
  CHECK(total.to_decimal() == large);
  for (int more = 0; more < 3; ++more) total += large;
  CHECK(!total.to_decimal() && total.to_string() == "396000000000000000000");
  CHECK(total.high() == 1 && Total(total.high(), total.low()) == total);

  std::ostringstream out;
  out << sum << ' ' << Total(sum);
  CHECK(out.str() == "-0.65 -0.65");
}

inline void check_words() {
  CHECK(to_string(Action::kNew) == "new" && to_string(Action::kAmend) == "amend");
  CHECK(to_string(Action::kCancel) == "cancel" && to_string(Action::kSplit) == "split");
  CHECK(to_string(Action::kExpire) == "expire");
  CHECK(to_string(Side::kNone).empty() && to_string(Side::kBuy) == "buy" && to_string(Side::kSell) == "sell");
  CHECK(to_string(Effect::kNone).empty() && to_string(Effect::kOpen) == "open");
  CHECK(to_string(Effect::kClose) == "close");
  CHECK(to_string(Method::kFifo) == "fifo" && to_string(Method::kLifo) == "lifo");
  CHECK(to_string(Method::kHifo) == "hifo" && to_string(Method::kLofo) == "lofo");
  CHECK(to_string(Method::kAverage) == "average");
  CHECK(parse_method("lofo") == Method::kLofo && !parse_method("no such method"));
  CHECK(deltamatch::to_string(kMonday) == "2026-03-02");
  CHECK(deltamatch::to_string(at_hour(9)) == "2026-03-02T09:00:00Z");
  CHECK(deltamatch::to_string(at_hour(9) + std::chrono::microseconds(1500)) == "2026-03-02T09:00:00.001500Z");
}

inline void check_settings() {
  const Settings named{.method = Method::kLifo,
                       .account_methods = {{"TAXABLE", Method::kHifo}},
                       .multipliers = {{"E*", 5}, {"ES*", 50}}};
  CHECK(named == Settings{Method::kLifo, {{"TAXABLE", Method::kHifo}}, {{"E*", 5}, {"ES*", 50}}});
  CHECK(named != Settings{} && Settings{}.method == Method::kFifo);
  CHECK(named.method_for("TAXABLE") == Method::kHifo && named.method_for("DESK") == Method::kLifo);
  CHECK(named.multiplier_for("ESZ6") == Decimal(50) && !named.multiplier_for("ACME"));
}

/// A positional initialiser keeps its meaning only while new fields go last.
inline void check_trade_fields() {
  const Trade named{.seq = 1,
                    .action = Action::kAmend,
                    .id = "id",
                    .ref = "ref",
                    .time = at_hour(9),
                    .trade_date = kMonday,
                    .account = "account",
                    .symbol = "symbol",
                    .currency = "currency",
                    .side = Side::kSell,
                    .quantity = 2,
                    .price = 3,
                    .fee = 4,
                    .multiplier = 5,
                    .effect = Effect::kClose,
                    .lot = "lot",
                    .order = "order",
                    .ratio = Ratio{.new_shares = 6, .old_shares = 7},
                    .original_quantity = 8,
                    .attributes = {{"venue", "X"}},
                    .alias = "alias",
                    .derivative = true,
                    .correction = false,
                    .whole_row = true};
  const Trade placed{1,
                     Action::kAmend,
                     "id",
                     "ref",
                     at_hour(9),
                     kMonday,
                     "account",
                     "symbol",
                     "currency",
                     Side::kSell,
                     2,
                     3,
                     4,
                     5,
                     Effect::kClose,
                     "lot",
                     "order",
                     Ratio{6, 7},
                     8,
                     {{"venue", "X"}},
                     "alias",
                     true,
                     false,
                     true};
  CHECK(named == placed && named != Trade{});
  const Trade blank;
  CHECK(blank.action == Action::kNew && blank.side == Side::kNone && blank.effect == Effect::kNone);
  CHECK(blank.seq == 0 && !blank.fee && !blank.derivative && !blank.correction && !blank.whole_row);
}

inline void check_table_fields() {
  const Match match{.account = "A",
                    .symbol = "S",
                    .currency = "USD",
                    .direction = Direction::kShort,
                    .quantity = 1,
                    .open_id = "o",
                    .close_id = "c",
                    .open_time = at_hour(9),
                    .close_time = at_hour(10),
                    .open_price = 2,
                    .close_price = 3,
                    .fees = 4,
                    .pnl = 5};
  CHECK(match == Match{"A", "S", "USD", Direction::kShort, 1, "o", "c", at_hour(9), at_hour(10), 2, 3, 4, 5});

  const Position position{.account = "A",
                          .symbol = "S",
                          .currency = "USD",
                          .quantity = Decimal(1),
                          .cost = Decimal(2),
                          .lots = 3,
                          .realized_pnl = Decimal(4),
                          .unmatched_close_quantity = Decimal(5)};
  CHECK(position == Position{"A", "S", "USD", Decimal(1), Decimal(2), 3, Decimal(4), Decimal(5)});

  const Filter filter{"A", "S"};
  CHECK(filter.account == "A" && filter.symbol == "S");

  const Reject named{.file = "day.csv",
                     .line = 71,
                     .column = "price",
                     .value = "cheap",
                     .reason = "is no figure",
                     .text = "row",
                     .seq = 9};
  const Reject placed{"day.csv", 71, "price", "cheap", "is no figure", "row", 9};
  CHECK(to_string(placed) == to_string(named) && placed.text == named.text && placed.seq == named.seq);
  for (const char* part : {"day.csv", "71", "price", "cheap", "is no figure"})
    CHECK(to_string(named).find(part) != std::string::npos);
  CHECK(describe(named).find("cheap") != std::string::npos);
  CHECK(describe(named).find("day.csv") == std::string::npos);

  const Receipt receipt{1, 2, 3, {named}, {}};
  CHECK(receipt.version == 1 && receipt.accepted == 2 && receipt.duplicates == 3);
  CHECK(receipt.rejects.size() == 1 && receipt.late_rejects.empty());
  const Receipt copied{.version = 1, .accepted = 2, .duplicates = 3, .rejects = {}, .late_rejects = {named}};
  CHECK(copied.late_rejects.size() == 1);

  const ChangeSet changes{4, {Change{5, std::nullopt, Trade{}}}, {}};
  CHECK(changes.version == 4 && changes.unmatched.empty() && changes.trades.at(0).seq == 5);
  CHECK(!changes.trades.at(0).before && changes.trades.at(0).after);
  const ChangeSet removal{
      .version = 4, .trades = {}, .unmatched = {{.seq = 5, .before = Trade{}, .after = {}}}};
  CHECK(removal.unmatched.at(0).before && !removal.unmatched.at(0).after);
}

inline void check_values() {
  check_decimals();
  check_words();
  check_settings();
  check_trade_fields();
  check_table_fields();
}

}  // namespace compatibility
