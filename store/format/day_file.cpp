#include "store/format/day_file.hpp"

#include <algorithm>
#include <bit>

#include "store/format/row_codec.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kBlockRows = 1024;
constexpr std::size_t kBucketEntries = 512;
/// Besides those that choose its bucket. About one name in 256 that is not there costs a block's read.
constexpr int kFingerprintBits = 17;

template <class Codec, class Contents>
void layout(Codec& codec, Contents& contents) {
  BlockRef::layout(codec, contents.blocks);
  codec.list(contents.buckets, [&](auto& offset) { codec.number(offset); });
  codec.list(contents.commits, [&](auto& commit) { Commit::layout(codec, commit); });
  codec.map(contents.positions, [&](auto& position) { codec.text(position); });
  SavedBooks::layout(codec, contents.closing);
  SavedBooks::layout(codec, contents.at_floor);
}

template <class Visit>
void for_each_name(const Row& row, Visit visit) {
  if (!row.id().empty()) visit(row.id());
  if (const std::string_view alias = row.extended ? unpack(row, {}).alias : ""; !alias.empty()) visit(alias);
}

/// A name's bucket and its fingerprint there, from the top 40 bits of its hash.
std::pair<std::size_t, std::uint64_t> index_place(std::uint64_t hash, std::size_t buckets) {
  const std::uint64_t bits = hash >> 24 << 24 >> (64 - kFingerprintBits - std::countr_zero(buckets));
  return {bits >> kFingerprintBits, bits & ((1U << kFingerprintBits) - 1)};
}

/// `names` has the top 40 bits of a name's hash over its block's number.
std::vector<std::uint64_t> write_index(std::vector<std::uint64_t>& names, std::size_t blocks,
                                       FrameWriter& file) {
  std::ranges::sort(names);
  std::vector<std::uint64_t> offsets(std::bit_ceil(names.size() / kBucketEntries + 1));
  std::vector<std::uint64_t> entries;
  auto name = names.begin();
  for (std::size_t bucket = 0; bucket < offsets.size(); ++bucket) {
    entries.clear();
    for (; name != names.end() && index_place(*name, offsets.size()).first == bucket; ++name) {
      entries.push_back(index_place(*name, offsets.size()).second * blocks + (*name & 0xFF'FFFF));
    }
    std::ranges::sort(entries);
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
    Encoder out;
    std::uint64_t last = 0;
    for (const std::uint64_t entry : entries) out.number(entry - std::exchange(last, entry));
    offsets[bucket] = file.add(out.bytes);
  }
  return offsets;
}

}  // namespace

void DayContents::write_rows(const Day& day, FrameWriter& file) {
  RowEncoder rows;
  /// Each holding in the block, and its number of rows.
  std::vector<std::pair<BookKey, std::size_t>> holdings;
  std::vector<std::uint64_t> names;
  const auto flush = [&] {
    Encoder block;
    rows.finish(block);
    for (const auto& [holding, count] : std::exchange(holdings, {})) {
      block.text(holding.account);
      block.text(holding.symbol);
      block.number(count);
    }
    blocks.back().offset = file.add_compressed(block.bytes);
  };
  day.save([&](const BookKey& holding, std::span<const SavedRow> lineage) {
    if (holdings.empty()) blocks.push_back(BlockRef::starting_with(holding));
    if (holdings.empty() || holdings.back().first != holding) holdings.emplace_back(holding, 0);
    holdings.back().second += lineage.size();
    for (const SavedRow& saved : lineage) {
      rows.add(saved);
      for_each_name(saved.row, [&](std::string_view name) {
        names.push_back(hash_text(name) >> 24 << 24 | (blocks.size() - 1));
      });
    }
    if (rows.size() >= kBlockRows) flush();
  });
  if (!holdings.empty()) flush();
  buckets = write_index(names, blocks.size(), file);
}

void DayContents::finish(FrameWriter& file) const {
  Encoder out;
  layout(out, *this);
  file.add_contents(out.bytes);
  file.publish();
}

const DayContents& DayFile::contents() {
  if (!contents_) {
    const std::string bytes = file.read_contents();
    Decoder in(bytes);
    layout(in, contents_.emplace());
  }
  return *contents_;
}

void DayFile::read_block(std::size_t block, TakeLineage take, std::deque<std::string>* keep) {
  std::string bytes = file.read_compressed(contents().blocks.at(block).offset);
  Decoder in(keep != nullptr ? keep->emplace_back(std::move(bytes)) : bytes);
  std::vector<SavedRow> rows;
  std::string tails;
  decode_rows(in, rows, keep != nullptr ? keep->emplace_back() : tails);
  for (std::size_t first = 0; !in.done();) {
    BookKey holding;
    in.text(holding.account);
    in.text(holding.symbol);
    for (const std::size_t end = std::min(rows.size(), first + in.next()); first < end;) {
      std::size_t next = first + 1;
      while (next < end && rows[next].trade != 0) ++next;
      take(holding, {rows.data() + first, next - first});
      first = next;
    }
  }
}

std::vector<std::size_t> DayFile::blocks_naming(std::string_view name) {
  std::vector<std::size_t> found;
  const std::size_t blocks = contents().blocks.size();
  if (blocks == 0) return found;
  const auto [bucket, fingerprint] = index_place(hash_text(name), contents().buckets.size());
  const std::string bytes = file.read(contents().buckets[bucket]);
  std::uint64_t entry = 0;
  for (Decoder in(bytes); !in.done() && entry < (fingerprint + 1) * blocks;) {
    entry += in.next();
    if (entry - fingerprint * blocks < blocks) found.push_back(entry % blocks);
  }
  return found;
}

void DayFile::named(std::string_view name, History::Rows take) {
  for (const std::size_t block : blocks_naming(name)) {
    read_block(block, [&](const BookKey& /*holding*/, std::span<const SavedRow> lineage) {
      bool has_name = false;
      for (const SavedRow& saved : lineage)
        for_each_name(saved.row, [&](std::string_view own) { has_name = has_name || own == name; });
      if (has_name) take(lineage);
    });
  }
}

void DayFile::held(const BookKey& holding, History::Rows take) {
  const std::vector<BlockRef>& blocks = contents().blocks;
  const auto [from, to] = std::ranges::equal_range(blocks, holding, {}, &BlockRef::key);
  for (auto block = std::max(from - blocks.begin() - 1, std::ptrdiff_t{0}); block < to - blocks.begin();
       ++block) {
    read_block(static_cast<std::size_t>(block),
               [&](const BookKey& filed_under, std::span<const SavedRow> lineage) {
                 if (filed_under == holding) take(lineage);
               });
  }
}

void DayFile::all(History::Rows take, std::deque<std::string>* keep) {
  const auto take_first_copy = [&](const BookKey& holding, std::span<const SavedRow> lineage) {
    if (holding.account == lineage.front().key.account && holding.symbol == lineage.front().key.symbol)
      take(lineage);
  };
  for (std::size_t block = 0; block < contents().blocks.size(); ++block)
    read_block(block, take_first_copy, keep);
}

}  // namespace deltamatch
