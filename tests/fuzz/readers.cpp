// libFuzzer targets. DELTAMATCH_FUZZ names the reader: file (CSV, JSON, FIX and statements), number, time or
// journal.
#include <cstdlib>
#include <map>

#include "engine/core.hpp"
#include "engine/invariant.hpp"
#include "feeds/files/source.hpp"
#include "feeds/files/trade_file.hpp"
#include "store/journal.hpp"
#include "tests/support/memory_disk.hpp"

namespace deltamatch {
namespace {

void read_file(std::string_view bytes) {
  static Block block;
  Core core{Settings()};
  MemoryBytes source(bytes);
  const Reading reading({});
  try {
    for (TradeFile file("f", source, reading, core.settings(), TradeFile::Extent::kFile); file.next(block);) {
      file.parse(block);
      file.finish(block);
      const std::size_t rows = block.batch.rows().size();
      const Receipt receipt = core.prepare(block.batch, false);
      invariant(receipt.accepted + receipt.duplicates + receipt.rejects.size() == rows,
                "every row is accounted for");
      core.apply();
    }
  } catch (const InputError&) {
    return;
  }
  core.settle();
}

void read_a_number(std::string_view text) {
  try {
    std::optional<Decimal> quick;
    read_number(trim(text), DecimalMark::kPoint, "", quick);
    invariant(quick == read_written_number(trim(text), DecimalMark::kPoint, ""), "both readers agree");
    invariant(!quick || Decimal::parse(quick->to_string()) == quick, "a number reads back");
  } catch (const RowError&) {
    return;
  }
}

void read_a_time(std::string_view text) {
  try {
    const auto time = read_moment("", text, {});
    invariant(!time || !to_string(*time).empty(), "a time can be written");
  } catch (const InputError&) {
    return;
  }
}

/// A journal of real batches, damaged as the input says, gives the first so many of them or is refused.
void read_journal(std::string_view damage) {
  test::MemoryDisk disk;
  {
    Store store("s", {.files = &disk});
    for (const char* id : {"a", "b", "c"})
      store.submit(std::array{
          Trade{.id = id, .time = Time(), .symbol = "K", .side = Side::kBuy, .quantity = 1, .price = 2}});
  }
  const auto file = disk.open(Path("s") / Manifest().journal_name(), FileSystem::Mode::kWrite);
  for (std::size_t at = 0; at + 1 < damage.size(); at += 2) {
    const std::uint64_t place = static_cast<unsigned char>(damage[at]) % (file->size() + 1);
    damage[at + 1] == 0 ? file->truncate(place) : file->write(place, damage.substr(at + 1, 1));
  }
  try {
    const Store store("s", {.files = &disk});
    std::string ids;
    for (const Trade& lot : store.unmatched()) ids += lot.id;
    invariant(std::string_view("abc").starts_with(ids) && (ids == "abc" || !store.notices().empty()),
              "no row is lost silently");
  } catch (const StoreError&) {
    return;
  }
}

}  // namespace
}  // namespace deltamatch

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace deltamatch;
  static const std::map<std::string, void (*)(std::string_view)> kReaders{
      {"file", read_file}, {"number", read_a_number}, {"time", read_a_time}, {"journal", read_journal}};
  static const char* const kChosen = std::getenv("DELTAMATCH_FUZZ");
  kReaders.at(kChosen != nullptr ? kChosen : "file")({reinterpret_cast<const char*>(data), size});
  return 0;
}
