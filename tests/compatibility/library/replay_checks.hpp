// replay.hpp.
#pragma once

#include <cstdint>
#include <deltamatch/replay.hpp>
#include <deltamatch/snapshot.hpp>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "check.hpp"

namespace compatibility {

static_assert(std::is_base_of_v<std::runtime_error, InputError>);

inline std::string written(const std::filesystem::path& path, const char* text) {
  std::ofstream(path) << text;
  return path.string();
}

inline void check_read_options(const std::filesystem::path& folder) {
  const std::string profile = written(folder / "desk.toml", "[columns]\nid = \"Nr\"\n");
  const std::string file = written(folder / "local.csv",
                                   "Nr;time;symbol;side;quantity;price\n"
                                   "n1;03/04/2026 10:00;CAF\xC9;buy;2;1,250\n");
  const ReadOptions named{.profile = profile,
                          .timezone = "Europe/Zurich",
                          .date_order = "dmy",
                          .decimal = "comma",
                          .encoding = "ISO-8859-1",
                          .account = "FUND",
                          .currency = "CHF"};
  const ReadOptions placed{profile, "Europe/Zurich", "dmy", "comma", "ISO-8859-1", "FUND", "CHF"};
  bool sensible = true;
  const auto progress = [&](std::uint64_t rows, double share) { sensible &= rows <= 1 && share <= 1; };
  for (const ReplayOptions& options : {ReplayOptions{.read = named, .threads = 1, .progress = progress},
                                       ReplayOptions{placed, 2, progress}}) {
    Engine engine;
    CHECK(replay(engine, {file}, options).accepted == 1 && sensible);
    const Trade lot = engine.unmatched().at(0);
    CHECK(lot.id == "n1" && lot.account == "FUND" && lot.symbol == "CAF\xC3\x89" && lot.currency == "CHF");
    CHECK(deltamatch::to_string(lot.time.value()) == "2026-04-03T08:00:00Z" && lot.price == Decimal("1.25"));
  }
}

inline void check_summary(const std::filesystem::path& folder) {
  const std::string file = written(folder / "day.csv",
                                   "action,id,time,symbol,side,quantity,price\n"
                                   "new,b1,2026-03-02 09:00,ACME,buy,10,100\n"
                                   "new,b1,2026-03-02 09:00,ACME,buy,10,100\n"
                                   "dividend,d1,2026-03-02 10:00,ACME,,,\n"
                                   "new,b2,2026-03-02 11:00,ACME,buy,10,cheap\n");
  Engine engine;
  const ReplaySummary summary = replay(engine, {file});
  CHECK(summary.read == 4 && summary.accepted == 1 && summary.duplicates == 1 && !summary.notes.empty());
  CHECK(summary.skipped.size() == 1 && summary.skipped.begin()->second == 1 && summary.rejects.size() == 1);
  const Reject& reject = summary.rejects.at(0);
  CHECK(reject.file == file && reject.line == 5 && reject.column == "price" && reject.value == "cheap");
  CHECK(reject.text == "new,b2,2026-03-02 11:00,ACME,buy,10,cheap");
  CHECK(throws<InputError>([&] { return replay(engine, {(folder / "absent.csv").string()}); }));

  Store store(folder / "replayed");
  CHECK(replay(store, {file}).accepted == 1 && replay(store, {file}, {.threads = 1}).duplicates == 2);
  const Lineage story = Snapshot(folder / "replayed").explain("b1").at(0);
  CHECK(story.first.source == file && story.first.line == 2);

  for (const ReplaySummary& made :
       {ReplaySummary{3, 2, 1, {}, {}, {"n"}},
        ReplaySummary{
            .read = 3, .accepted = 2, .duplicates = 1, .skipped = {}, .rejects = {}, .notes = {"n"}}})
    CHECK(made.read == 3 && made.accepted == 2 && made.duplicates == 1 && made.notes.at(0) == "n");
}

inline void check_replay(const std::filesystem::path& folder) {
  check_read_options(folder);
  check_summary(folder);
}

}  // namespace compatibility
