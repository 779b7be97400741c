#pragma once

#include <algorithm>
#include <cstddef>

#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

namespace deltamatch {

/// The empty `asm` is for g++, which otherwise takes a function that only prefetches for one that does
/// nothing, and drops the calls to it.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

/// For a loop that is at `at` of `count` items: calls `ask` for those from `Bursts` to `Bursts + 1` bursts
/// ahead. A prefetch holds up the processor while it looks for the page, and prefetches side by side share
/// that wait.
constexpr std::size_t kBurst = 16;
template <std::size_t Bursts = 1, class Ask>
[[gnu::always_inline]] inline void ask_ahead(std::size_t at, std::size_t count, Ask ask) {
  if (at % kBurst != 0) return;
  const std::size_t end = std::min(count, at + (Bursts + 1) * kBurst);
  for (std::size_t later = at + Bursts * kBurst; later < end; ++later) ask(later);
}

/// Zeroed memory straight from the system, paid for only as it is touched.
class Pages {
 public:
  static constexpr std::size_t kHugePage = std::size_t{2} << 20;

  /// With `huge`, the kernel is asked for 2 MiB pages: far fewer faults and TLB misses, if it is all used.
  Pages(std::size_t size, bool huge);

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(void* start) const;
  };
  std::unique_ptr<void, Unmap> mapping_;
  char* data_;
  std::size_t size_;
};

/// Memory that is mapped, and not yet touched but soon to be.
using ColdMemory = std::vector<std::span<char>>;

/// An array that grows by fixed chunks, so that nothing moves and no append pauses to copy.
template <class Item>
class Chunks {
  static_assert(std::is_trivially_destructible_v<Item>);

 public:
  Item& operator[](std::size_t index) { return starts_[index / kPerChunk][index % kPerChunk]; }
  const Item& operator[](std::size_t index) const { return starts_[index / kPerChunk][index % kPerChunk]; }
  [[nodiscard]] std::size_t size() const { return size_; }

  Item& push_back(const Item& item) {
    if (size_ == starts_.size() * kPerChunk) grow();
    return *new (&(*this)[size_++]) Item(item);
  }
  void truncate(std::size_t size) { size_ = size; }

  void map_ahead(ColdMemory& cold) {
    if (size_ < kPerChunk / 2 || starts_.size() * kPerChunk - size_ >= 2 * kPerChunk) return;
    grow();
    cold.emplace_back(pages_.back().data(), pages_.back().size());
  }

 private:
  static constexpr std::size_t kPerChunk = Pages::kHugePage / sizeof(Item);

  [[gnu::noinline]] void grow() {
    pages_.emplace_back(Pages::kHugePage, !pages_.empty());
    starts_.push_back(reinterpret_cast<Item*>(pages_.back().data()));
  }

  std::vector<Item*> starts_;
  std::vector<Pages> pages_;
  std::size_t size_ = 0;
};

/// Bytes that never move once written.
class TextArena {
 public:
  struct Mark {
    std::size_t pages = 0;
    char* next = nullptr;
  };

  /// A cursor with room for `size` bytes. What is written through it, moving it on, is kept.
  char*& room(std::size_t size) {
    if (static_cast<std::size_t>(end_ - next_) < size) grow(size);
    return next_;
  }

  [[nodiscard]] Mark mark() const { return {used_, next_}; }
  /// Forgets what was written after `mark`, and keeps the memory for reuse.
  void truncate(const Mark& mark);

  void map_ahead(ColdMemory& cold);

 private:
  void grow(std::size_t size);

  std::vector<Pages> pages_;
  std::size_t used_ = 0;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace deltamatch
