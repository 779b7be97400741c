#include "tests/support/day.hpp"
#include "tests/support/random_rows.hpp"

namespace deltamatch::test {
namespace {

constexpr const char* kSmall =
    "id,time,account,symbol,side,quantity,price,note\n"
    "p,2026-05-11T10:00:00Z,A,K,buy,10,2.5,\"say \"\"hi\"\"\x1B\"\n"
    "q,2026-05-11T10:01:00Z,A,K,sell,4,3,\n";

/// Many books and many blocks, with the random rows' faults among them.
std::string large_day(RandomRows& random) {
  auto rows = random.take(30'000);
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i].symbol += rows[i].action == "new" ? std::to_string(i % 97) : "";
  return to_csv(rows);
}

TEST_CASE("the command equals the library fed in batches of 1, of 7 and whole") {
  for (std::uint32_t seed = 1; seed <= 10; ++seed) {
    CAPTURE(seed);
    RandomRows random(seed);
    const auto rows = random.take(500);
    Scratch scratch;
    scratch.write("day.csv", to_csv(rows));
    scratch.write("config.toml",
                  "methods.B = '" + std::string(to_string(random.settings.method_for("B"))) + "'");
    const auto printed =
        scratch.shell("deltamatch replay day.csv --config config.toml --out . --print daily --method " +
                      std::string(to_string(random.settings.method)));
    const auto trades = to_trades(rows);
    for (const std::size_t size : {std::size_t{1}, std::size_t{7}, trades.size()}) {
      Engine engine(random.settings);
      for (std::size_t at = 0; at < trades.size(); at += size)
        engine.submit(std::span(trades).subspan(at, std::min(size, trades.size() - at)));
      for (const std::string table : {"unmatched", "matches", "positions"})
        CHECK(scratch.read(table + ".csv") == table_csv(engine, table));
      CHECK(printed.out == table_csv(engine, "daily"));
    }
  }
}

TEST_CASE("no byte of the output depends on the threads, a pipe or compression") {
  RandomRows random(4);
  Scratch scratch;
  scratch.write("day.csv", large_day(random));
  const auto run = [&](const std::string& feed, const std::string& threads) {
    const auto result = scratch.shell(feed + " | deltamatch replay - --out out --print daily --threads " +
                                      threads + "; cat out/*");
    return result.out + result.err;
  };
  const std::string expected = run("cat day.csv", "1");
  CHECK(contains(expected, "30000 read"));
  CHECK((run("cat day.csv", "2") == expected));
  CHECK((run("(head -n 99 day.csv | gzip; tail -n +100 day.csv | gzip)", "7") == expected));
  CHECK((run("zstd -c day.csv", "3") == expected));
  for (const std::string packer : {"gzip", "zstd"}) {
    const auto cut = scratch.shell(packer + " -c day.csv | head -c 300000 >cut; deltamatch replay cut");
    CHECK(cut.exit == 2);
    CHECK(cut.err == "deltamatch: cut: the file is cut short\n");
  }
}

TEST_CASE("tables print as CSV, as JSON that reads back, or aligned") {
  Scratch scratch;
  scratch.write("day.csv", kSmall);
  const auto csv = scratch.shell("deltamatch replay day.csv");
  CHECK(csv.exit == 0);
  CHECK(csv.out ==
        "seq,id,time,trade_date,account,symbol,currency,side,quantity,price,fee,multiplier,effect,lot,order,"
        "original_quantity,note\n"
        "1,p,2026-05-11T10:00:00Z,2026-05-11,A,K,,buy,6,2.5,,1,open,,,10,\"say \"\"hi\"\"\x1B\"\n");
  CHECK(csv.err.starts_with("2 read = 2 accepted + 0 duplicate + 0 skipped + 0 rejected\n"));
  CHECK(contains(csv.err, "UTC"));
  CHECK(scratch.shell("deltamatch replay day.csv --format json | deltamatch replay -").out == csv.out);
  CHECK(scratch.shell("deltamatch replay day.csv --format json --print positions").out ==
        R"([
{"account":"A","symbol":"K","currency":null,"quantity":"6","cost":"15","lots":1,"realized_pnl":"2","unmatched_close_quantity":"0"}
]
)");
  CHECK(scratch.shell("deltamatch replay day.csv --format json --print pending").out == "[]\n");
  CHECK(scratch.shell("deltamatch replay day.csv --format table").out.ends_with("10  say \"hi\"\\x1B\n"));
}

TEST_CASE("the exit status says whether rows need attention, or nothing ran") {
  Scratch scratch;
  scratch.write("day.csv", kSmall);
  scratch.write("bad.csv", "action,id,time,symbol,side,quantity,price\n,r,2026-05-11,K,buy,ten,1\n");
  scratch.write("waits.csv", "action,ref\ncancel,elsewhere\n");
  scratch.write("typo.toml", "methd = 'lifo'\n");
  struct Case {
    const char* arguments;
    int exit;
    const char* says;
  };
  for (const Case& one : {Case{"replay day.csv bad.csv", 1, "bad.csv:2: quantity \"ten\": is not a number"},
                          {"replay waits.csv day.csv", 1, "waits.csv:2: pending: no trade \"elsewhere\""},
                          {"replay day.csv absent.csv", 2, "absent.csv: No such file"},
                          {"replay .", 2, "Is a directory"},
                          {"replay /dev/zero", 2, "over 1 MiB"},
                          {"replay day.csv --method best", 2, "--method"},
                          {"replay day.csv --config typo.toml", 2, "typo.toml:1:1: unknown key"},
                          {"replay day.csv --out day.csv", 2, "day.csv"},
                          {"", 2, "replay"}}) {
    const auto result = scratch.shell(std::string("deltamatch ") + one.arguments);
    CAPTURE(result.err);
    CHECK(result.exit == one.exit);
    CHECK(contains(result.err, one.says));
    CHECK(result.out.empty() == (one.exit == 2));
  }
  CHECK(scratch.shell("deltamatch replay bad.csv --out out").out.empty());
  CHECK(project(scratch.read("out/rejects.csv"), "file,line,column,value,text") ==
        "bad.csv,2,quantity,ten,,r,2026-05-11,K,buy,ten,1");
}

TEST_CASE("a full disk is an error, and leaves the last results as they were") {
  RandomRows random(5);
  Scratch scratch;
  scratch.write("small.csv", kSmall);
  scratch.write("large.csv", large_day(random));
  const auto full = scratch.shell("deltamatch replay small.csv >/dev/full");
  CHECK(full.exit == 2);
  CHECK(contains(full.err, "cannot write standard output: No space left"));

  const std::string before = scratch.shell("deltamatch replay small.csv --out out; ls -A out; cat out/*").out;
  const auto limited = scratch.shell("ulimit -f 200; deltamatch replay large.csv --out out");
  CHECK(limited.exit == 2);
  CHECK(contains(limited.err, "cannot write out/"));
  CHECK(scratch.shell("ls -A out; cat out/*").out == before);
}

}  // namespace
}  // namespace deltamatch::test
