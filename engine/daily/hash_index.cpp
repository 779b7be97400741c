#include "engine/daily/hash_index.hpp"

#include <span>
#include <vector>

namespace deltamatch {

void HashIndex::move_into(Shard& shard, Shard larger) {
  for (const Entry& entry : std::span(shard.entries, shard.capacity)) {
    if (entry.tag != 0) larger.place(entry);
  }
  shard = std::move(larger);
}

void HashIndex::grow(Shard& shard) {
  const std::uint32_t capacity = std::max(8U, shard.capacity * 2);
  const auto memory = std::make_shared<std::vector<Entry>>(capacity);
  move_into(shard, {memory->data(), capacity, 0, memory});
}

void HashIndex::reserve(std::size_t more) {
  std::size_t total = more;
  for (const Shard& shard : shards_) total += shard.size;
  // Room to be two thirds full, and only if that spares at least one doubling.
  const auto capacity = static_cast<std::uint32_t>(total / kShards * 3 / 2);
  const std::size_t bytes = capacity * kShards * sizeof(Entry);
  if (bytes < Pages::kHugePage || capacity <= shards_[0].capacity) return;
  const auto memory = std::make_shared<Pages>(bytes, 0);
  auto* entries = reinterpret_cast<Entry*>(memory->data());
  for (Shard& shard : shards_) {
    if (shard.capacity < capacity) move_into(shard, {entries, capacity, 0, memory});
    entries += capacity;
  }
}

void HashIndex::erase(std::uint64_t hash, std::uint32_t value) {
  Shard& shard = shards_[hash % kShards];
  const std::uint32_t tag = tag_of(hash);
  std::uint32_t at = shard.home(tag);
  while (shard.entries[at].tag != tag || shard.entries[at].value != value) at = shard.after(at);
  shard.entries[at] = {};
  --shard.size;
  // The entries behind the gap are placed again, or a search would stop short of them.
  for (at = shard.after(at); shard.entries[at].tag != 0; at = shard.after(at)) {
    const Entry displaced = shard.entries[at];
    shard.entries[at] = {};
    --shard.size;
    shard.place(displaced);
  }
}

}  // namespace deltamatch
