#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <vector>

#include "engine/core.hpp"
#include "engine/history/saved.hpp"
#include "store/format/frames.hpp"

namespace deltamatch {

/// Where a compressed block is, and the first key in it.
struct BlockRef {
  std::string account, symbol, currency;
  std::uint64_t offset = 0;

  [[nodiscard]] BookKey key() const { return {account, symbol, currency}; }
  static BlockRef starting_with(const BookKey& key) {
    return {std::string(key.account), std::string(key.symbol), std::string(key.currency)};
  }

  template <class Codec, class Blocks>
  static void layout(Codec& codec, Blocks& blocks) {
    codec.list(blocks, [&](auto& block) {
      for (auto* part : {&block.account, &block.symbol, &block.currency}) codec.text(*part);
      codec.number(block.offset);
    });
  }
};

/// Every book of an engine, and its pending edits, as blocks of a file. An engine can start from them.
struct SavedBooks {
  using Take = absl::FunctionRef<void(const SavedBook&)>;

  static SavedBooks write(const Core& core, FrameWriter& file);

  [[nodiscard]] SavedBooks copy(FrameReader& from, FrameWriter& to) const;
  void restore(FrameReader& file, Core& core) const;
  void for_each(FrameReader& file, Take take) const;
  /// Reads one block. False if the key has no book.
  bool find(FrameReader& file, const BookKey& key, Take take) const;

  template <class Codec, class Books>
  static void layout(Codec& codec, Books& books) {
    BlockRef::layout(codec, books.blocks);
    codec.number(books.pending);
  }

  std::vector<BlockRef> blocks;
  std::uint64_t pending = 0;
};

}  // namespace deltamatch
