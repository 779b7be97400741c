#include "deltamatch/live_reader.hpp"
#include "deltamatch/loader.hpp"
#include "deltamatch/reconcile.hpp"
#include "tests/support/scratch.hpp"

namespace deltamatch::test {
namespace {

const std::string kApiHeader = "action,id,ref,time,account,symbol,side,quantity,price\n";
const std::string kOurDay = kApiHeader +
                            "new,a,,2026-03-02T14:30:00Z,DESK,AAPL,buy,100,10\n"
                            "new,b,,2026-03-02T14:31:00Z,DESK,AAPL,sell,30,11\n"
                            "amend,c,a,,DESK,,,,10.5\n";

Rows rows_in(const std::string& text) {
  const Reading reading;
  const Settings settings;
  MemoryBytes bytes(text);
  Rows rows;
  RowReader("buffer", bytes, reading, settings).read(rows);
  return rows;
}

Engine engine_with(const std::string& text) {
  Engine engine;
  engine.submit(rows_in(text).trades());
  return engine;
}

std::vector<std::string> cells_under(const Table& table, const std::string& column) {
  const auto at =
      static_cast<std::size_t>(std::ranges::find(table.columns(), column) - table.columns().begin());
  REQUIRE(at < table.columns().size());
  std::vector<std::string> cells;
  table.for_each_row([&](std::span<const std::string_view> row) { cells.emplace_back(row[at]); });
  return cells;
}

using Texts = std::vector<std::string>;

TEST_SUITE("api") {
  TEST_CASE("a buffer is read to trades, and a bad row is named by its line") {
    Rows rows = rows_in(kOurDay + "new,d,,2026-03-02T14:32:00Z,DESK,AAPL,buy,many,1\n");
    CHECK(rows.size() == 3);
    CHECK(rows.trades().at(1).quantity == Decimal(30));
    REQUIRE(rows.rejects().size() == 1);
    CHECK(contains(to_string(rows.rejects()[0]), "buffer:5"));
  }

  TEST_CASE("a table can be gone through and written") {
    const Engine engine = engine_with(kOurDay);
    CHECK(cells_under(table_of(engine, "unmatched"), "quantity") == Texts{"70"});
    CHECK(cells_under(table_of(engine, "daily"), "id") == Texts{"c", "a", "b"});
    CHECK(cells_under(table_of(engine, "unmatched", {.account = "OTHER"}), "id").empty());
    TextOutput csv;
    table_of(engine, "matches").write(TableFormat::kCsv, csv);
    CHECK(std::ranges::count(csv.text, '\n') == 2);
    CHECK_THROWS_AS(table_of(engine, "no such table"), InputError);
  }

  TEST_CASE("a loader gives what submitting does") {
    Engine engine;
    Rows rows = rows_in(kOurDay);
    Loader loader(engine);
    CHECK(loader.book(rows).accepted == 3);
    loader.finish();
    CHECK(engine.unmatched() == engine_with(kOurDay).unmatched());
  }

  TEST_CASE("an engine explains a trade") {
    const Engine engine = engine_with(kOurDay);
    const auto lineages = engine.explain("a");
    REQUIRE(lineages.size() == 1);
    CHECK(lineages[0].edits.size() == 1);
    CHECK(engine.explain("never sent").empty());
  }

  TEST_CASE("the hash tree outlives a vacuum of changes that it had not yet read") {
    const Scratch scratch;
    Time now = std::chrono::sys_days(std::chrono::year(2026) / 3 / 3);
    LiveStore store(scratch.path("store"), {.clock = [&] { return now; }});
    LiveReader behind(store);
    Rows rows = rows_in(kOurDay);
    Booking booking{.rows = {&rows, 1}};
    store.book({&booking, 1});
    store.roll();
    now += std::chrono::days(100);
    REQUIRE(store.vacuum().oldest_version > 0);
    behind.keep_house();
    const TreeNode root = behind.latest_root("unmatched", "").second;
    CHECK(root.count == 1);
    CHECK(root.hash == LiveReader(store).latest_root("unmatched", "").second.hash);
  }

  TEST_CASE("a break is a record with figures") {
    const Engine theirs = engine_with(kApiHeader +
                                      "new,a,,2026-03-02T14:30:00Z,DESK,AAPL,buy,100,10\n"
                                      "new,b,,2026-03-02T14:31:00Z,DESK,AAPL,sell,30,11\n");
    const Reconciliation result = reconcile(engine_with(kOurDay), theirs);
    REQUIRE(result.breaks.size() == 1);
    const Break& found = result.breaks[0];
    CHECK(found.kind == Break::Kind::kMismatch);
    CHECK(found.fields == std::vector{Break::Field::kPrice});
    CHECK(found.ours.price == Decimal("10.5"));
    CHECK(found.theirs.price == Decimal(10));
  }
}

}  // namespace
}  // namespace deltamatch::test
