#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include "engine/rows/arena.hpp"

namespace deltamatch {

/// Maps a hash to 32-bit values at 8 bytes an entry; the caller keeps the keys and confirms each hit.
/// Its shards grow one at a time, so no insert pauses to move more than 1/256 of the entries.
class HashIndex {
 public:
  /// The first value under `hash` that `accept` confirms, or null. Valid until the next change.
  template <class Accept>
  [[nodiscard]] std::uint32_t* find(std::uint64_t hash, Accept accept) const {
    const Shard& shard = shard_of(hash);
    if (!is_used_ || shard.size == 0) return nullptr;
    const std::uint32_t tag = tag_of(hash);
    for (std::uint32_t at = shard.home(tag); shard.entries[at].tag != 0; at = shard.after(at)) {
      if (shard.entries[at].tag == tag && accept(shard.entries[at].value)) return &shard.entries[at].value;
    }
    return nullptr;
  }

  void insert(std::uint64_t hash, std::uint32_t value) {
    is_used_ = true;
    Shard& shard = shards_[hash % kShards];
    if (std::uint64_t{shard.size} * 4 >= std::uint64_t{shard.capacity} * 3) grow(shard);
    shard.place({tag_of(hash), value});
  }

  /// The entry must be there.
  void erase(std::uint64_t hash, std::uint32_t value);

  /// Makes room for `more` entries at once, which spares a bulk load its growing.
  void reserve(std::size_t more);

  void prefetch(std::uint64_t hash) const {
    if (!is_used_) return;
    const Shard& shard = shard_of(hash);
    const Entry* home = shard.entries + shard.home(tag_of(hash));
    deltamatch::prefetch(home);
    // A search that misses reads on for a few entries, often into the next cache line.
    if (shard.capacity != 0)
      deltamatch::prefetch(std::min<const Entry*>(home + 5, shard.entries + shard.capacity));
  }

 private:
  static constexpr std::size_t kShards = 256;

  struct Entry {
    std::uint32_t tag;
    std::uint32_t value;
  };

  struct Shard {
    Entry* entries = nullptr;
    std::uint32_t capacity = 0;
    std::uint32_t size = 0;
    std::shared_ptr<void> memory;

    [[nodiscard]] std::uint32_t home(std::uint32_t tag) const {
      return static_cast<std::uint32_t>(std::uint64_t{tag} * capacity >> 32);
    }
    [[nodiscard]] std::uint32_t after(std::uint32_t at) const { return at + 1 == capacity ? 0 : at + 1; }
    void place(Entry entry) {
      std::uint32_t at = home(entry.tag);
      while (entries[at].tag != 0) at = after(at);
      entries[at] = entry;
      ++size;
    }
  };

  /// Zero marks an empty entry.
  static std::uint32_t tag_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 32) | 1U; }
  [[nodiscard]] const Shard& shard_of(std::uint64_t hash) const { return shards_[hash % kShards]; }
  static void grow(Shard& shard);
  static void move_into(Shard& shard, Shard larger);

  bool is_used_ = false;
  std::array<Shard, kShards> shards_;
};

}  // namespace deltamatch
