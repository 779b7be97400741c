#include "tests/support/day.hpp"
#include "tests/support/random_rows.hpp"

namespace deltamatch::test {
namespace {

const std::string kFixtures = DELTAMATCH_SOURCE "/tests/fixtures";

TEST_CASE("a store written in format 1 opens whole, and can be carried on") {
  Scratch scratch;
  const auto shown =
      scratch.shell("cp -r '" + kFixtures + "/store-1' s && sh '" + kFixtures + "/read-store' s");
  CHECK(shown.exit == 0);
  CHECK(shown.out == read_file(kFixtures + "/store-1.txt"));
  scratch.write("more.csv", "action,id\ncancel,b2\n");
  const auto more = scratch.shell(
      "deltamatch replay more.csv --store s >/dev/null; deltamatch roll --store s && deltamatch verify "
      "--store s && deltamatch show unmatched --store s --account A");
  CHECK(project(more.out, "id,quantity") == "a1,6 | b1,20 | c2,1");
}

TEST_CASE("the commands tell a trade's story, and a new column is empty in older versions") {
  Scratch scratch;
  scratch.write("mon.csv", "id,time,symbol,side,quantity,price\np,2026-05-11T10:00:00Z,K,buy,10,2\n");
  scratch.write("tue.csv",
                "action,id,ref,time,symbol,side,quantity,price,venue\n,q,,2026-05-12T10:00:00Z,K,sell,4,5,"
                "X\namend,x,p,,,,,3,Y\n");
  REQUIRE(scratch.shell("deltamatch replay mon.csv --store s && deltamatch roll --store s").exit == 0);
  const auto run = [&](const std::string& arguments) {
    return scratch.shell("deltamatch " + arguments + " --store s");
  };
  CHECK(project(run("replay tue.csv --print matches").out, "open_id,close_id,pnl") == "p,q,8");
  CHECK(project(run("explain x").out, "event,file,line,id,quantity,price,pnl") ==
        "new,mon.csv,2,p,10,2, | amend,tue.csv,3,x,,3, | closed_by,,,q,4,5,8 | unmatched,,,p,6,3,");
  CHECK(project(run("show unmatched --version 3").out, "quantity,price,venue") == "6,2,");
  CHECK(project(run("show unmatched --until 2026-05-11").out, "quantity,price,venue") == "10,3,Y");
  CHECK(project(run("show daily --as-of 2001-01-01T00:00:00Z").out, "id").empty());
  CHECK(project(run("show daily --account default --symbol K").out, "id") == "x | p | q");
  CHECK(project(run("show daily --symbol M").out, "id").empty());
  CHECK(contains(run("show daily --version 010").err, "no version 10"));
  CHECK(run("explain nobody").exit == 1);
  for (const char* wrong : {"replay mon.csv --method lifo", "show unmatched --version -1",
                            "show unmatched --until soon", "restore --version 1 --to s"}) {
    CHECK(run(wrong).exit == 2);
  }
  CHECK(scratch.shell("deltamatch roll --store absent; ls").out == "mon.csv\ns\ntue.csv\n");
  CHECK(run("restore --version 1 --to then").exit == 0);
  CHECK(project(scratch.shell("deltamatch show daily --store then").out, "seq,id") == "1,p");
}

TEST_CASE("a load that stops at a later file says that the earlier one is booked") {
  Scratch scratch;
  scratch.write("a.csv", "id,time,symbol,side,quantity,price\np,2026-05-11T10:00:00Z,K,buy,10,2\n");
  const auto load = scratch.shell("deltamatch replay a.csv absent.csv --store s");
  CHECK(load.exit == 2);
  CHECK(contains(load.err, "the store is at version 1"));
}

TEST_CASE("a load that is killed at random, and run again, gives the tables of an undisturbed one") {
  RandomRows random(8);
  auto rows = random.take_trades(1000);
  std::string csv = "action,id,ref,time,account,symbol,side,quantity,price,note\n";
  // Long notes make the journal sync several times in one load.
  const std::string note(400, 'n');
  for (std::size_t n = 0; n < 40'000; ++n) {
    const TextRow& row = rows[n % rows.size()];
    const std::string id = std::to_string(n);
    csv += n % 50 == 49
               ? "amend," + id + ',' + std::to_string(n - 30) + ",,,,,3,,\n"
               : ',' + id + ",," + std::to_string(1'778'000'000 + n) + ",A" + std::to_string(n % 31) + ",K," +
                     row.side + ',' + row.quantity + ',' + row.price + ',' + note + '\n';
  }
  Scratch scratch;
  scratch.write("day.csv", csv);
  const auto tables = [&](const std::string& store) {
    return scratch
        .shell("for table in daily unmatched matches positions; do deltamatch show $table --store " + store +
               "; done | cksum")
        .out;
  };
  const auto began = std::chrono::steady_clock::now();
  REQUIRE(scratch.shell("deltamatch replay day.csv --store calm >/dev/null").exit == 0);
  const std::chrono::duration<double> load = std::chrono::steady_clock::now() - began;
  const std::string expected = tables("calm");
  for (int trial = 0; trial < 6; ++trial) {
    std::string script = "rm -rf s; ";
    for (int kill = 0; kill < 3; ++kill) {
      script += "timeout --foreground -s KILL " +
                std::to_string(0.001 + load.count() * random.below(100) / 100) +
                " deltamatch replay day.csv --store s >/dev/null; ";
    }
    REQUIRE(
        scratch
            .shell(script + "deltamatch replay day.csv --store s >/dev/null && deltamatch verify --store s")
            .exit == 0);
    CHECK(tables("s") == expected);
  }
}

}  // namespace
}  // namespace deltamatch::test
