#include "store/format/row_codec.hpp"

#include <doctest/doctest.h>

#include <deque>
#include <random>

#include "engine/rows/validation.hpp"

namespace deltamatch::test {
namespace {

/// Gives every column of the schema that is kept some value, so that a new one is tested as it is added.
TradeView with_random_columns(std::mt19937& random) {
  constexpr std::array<std::string_view, 4> kTexts{"", "a", "é", "a longer text than sixteen bytes"};
  const auto figure = [&] {
    return Decimal(std::to_string(1 + random() % 99'999) + "e" +
                   std::to_string(static_cast<int>(random() % 28) - 18));
  };
  TradeView row;
  for_each_column([&]<class Column>(Column column) {
    using Value = typename Column::Value;
    Value& value = column.in(row);
    if (Column::is(column::kPassing) || random() % 4 == 0) return;
    if constexpr (std::is_same_v<Value, std::string_view>) {
      value = kTexts[random() % kTexts.size()];
    } else if constexpr (std::is_enum_v<Value>) {
      value = static_cast<Value>(random() % kWords<Value>.size());
    } else if constexpr (std::is_same_v<Value, bool>) {
      value = random() % 8 == 0;
    } else if constexpr (std::is_same_v<Value, std::optional<Time>>) {
      value = time_from((static_cast<std::int64_t>(random()) - (1LL << 31)) *
                        (random() % 2 == 0 ? 4'000'000'001 : 1000));
    } else if constexpr (std::is_same_v<Value, std::optional<Date>>) {
      value = date_from(static_cast<std::int64_t>(random() % 50'000) - 9000);
    } else if constexpr (std::is_same_v<Value, std::optional<Ratio>>) {
      value = Ratio{figure(), figure()};
    } else {
      value = figure();
    }
  });
  return row;
}

std::string encoded(const std::vector<TradeView>& rows) {
  RowEncoder encoder;
  std::deque<std::string> tails;
  for (Seq seq = 1; const TradeView& row : rows) {
    SavedRow saved{.key = {row.account, row.symbol, row.currency}, .source = "day.csv"};
    char* out = tails.emplace_back(tail_bound(row), '\0').data();
    pack(row, saved.row, out);
    saved.row.seq = seq++;
    encoder.add(saved);
  }
  Encoder out;
  encoder.finish(out);
  return out.bytes;
}

TEST_SUITE("store") {
  TEST_CASE("every column of the schema comes back from a block as it went in") {
    std::mt19937 random(1);
    std::vector<TradeView> rows;
    while (rows.size() < 3000) {
      const TradeView row = with_random_columns(random);
      if (!validate(row) && (is_edit(row.action) || row.trade_date)) rows.push_back(row);
    }
    const std::string bytes = encoded(rows);
    Decoder in(bytes);
    std::vector<SavedRow> read;
    std::string tails;
    decode_rows(in, read, tails);
    REQUIRE(read.size() == rows.size());
    for (std::size_t at = 0; at < rows.size(); ++at)
      REQUIRE((unpack(read[at].row, read[at].key) == rows[at]));
  }

  TEST_CASE("a block names only the columns that it has, and one from a later release is refused by name") {
    TradeView cancel;
    cancel.action = Action::kCancel;
    cancel.ref = "t1";
    const std::string bytes = encoded({cancel});
    CHECK(bytes.find("price") == std::string::npos);
    for (const std::string known : {"ref", "cancel"}) {
      std::string later = bytes;
      later[later.find(known)] = 'X';
      Decoder in(later);
      std::vector<SavedRow> read;
      std::string tails;
      CHECK_THROWS_WITH_AS(decode_rows(in, read, tails), doctest::Contains("later release"), StoreError);
    }
  }
}

}  // namespace
}  // namespace deltamatch::test
