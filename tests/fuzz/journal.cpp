#include "store/journal.hpp"

#include "deltamatch/loader.hpp"
#include "deltamatch/snapshot.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/memory_disk.hpp"
#include "values/invariant.hpp"

namespace deltamatch::fuzz {
namespace {

Path journal_path() {
  return Path("s") / Manifest().journal_name();
}

StoreOptions options_on(test::MemoryDisk& disk) {
  return {.account_methods = {{"P", Method::kAverage}}, .files = &disk};
}

}  // namespace

void read_damaged_journal(std::string_view damage) {
  test::MemoryDisk disk;
  {
    Store store("s", options_on(disk));
    for (const char* id : {"a", "b", "c"})
      store.submit(std::array{
          Trade{.id = id, .time = Time(), .symbol = "K", .side = Side::kBuy, .quantity = 1, .price = 2}});
  }
  const auto file = disk.open(journal_path(), FileSystem::Mode::kWrite);
  for (std::size_t at = 0; at + 1 < damage.size(); at += 2) {
    const std::uint64_t place = static_cast<unsigned char>(damage[at]) % (file->size() + 1);
    damage[at + 1] == 0 ? file->truncate(place) : file->write(place, damage.substr(at + 1, 1));
  }
  try {
    const Store store("s", options_on(disk));
    std::string ids;
    for (const Trade& lot : store.unmatched()) ids += lot.id;
    invariant(std::string_view("abc").starts_with(ids) && (ids == "abc" || !store.notices().empty()),
              "no row is lost silently");
  } catch (const StoreError&) {
    return;
  }
}

void read_journal_frame(std::string_view payload) {
  test::MemoryDisk disk;
  static_cast<void>(Store("s", options_on(disk)));
  disk.bytes(journal_path()) += framed(payload, kHeaderSize);
  std::optional<Store> store;
  try {
    store.emplace("s", options_on(disk));
  } catch (const StoreError&) {
    return;
  }
  const std::vector<Trade> unmatched = store->unmatched();
  store->roll();
  invariant(Snapshot("s", {}, &disk).unmatched() == unmatched,
            "a store that opens can be sealed, and is the same");
}

std::string journal_frame_seed() {
  test::MemoryDisk disk;
  Store store("s", options_on(disk));
  const Reading reading;
  const Settings settings;
  MemoryBytes source(kEveryKindOfRow);
  {
    Loader loader(store);
    Rows rows;
    for (RowReader file("f", source, reading, settings); file.read(rows);) loader.book(rows);
    loader.finish(1);
  }
  invariant(store.version() == 8, "the seed has every kind of row");
  return FrameReader(disk, journal_path(), FileKind::kJournal).read(kHeaderSize);
}

}  // namespace deltamatch::fuzz
