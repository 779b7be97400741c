#pragma once

#include <algorithm>
#include <bit>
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

/// For memory that is filled in order, but that another processor had last: stores alone would wait for each
/// line in turn.
inline void claim_ahead(const void* next) {
  constexpr std::size_t kAhead = 768;
#if defined(__x86_64__)
  asm volatile("prefetchw %c1(%0)" : : "r"(next), "i"(kAhead));
#else
  __builtin_prefetch(static_cast<const char*>(next) + kAhead, 1);
#endif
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

  /// A small table stays within this, and does not pay for a whole huge page.
  static constexpr std::size_t kSmall = std::size_t{1} << 17;

  /// From `huge_from` on, the kernel is asked for 2 MiB pages: far fewer faults and TLB misses, if they are
  /// all used.
  Pages(std::size_t size, std::size_t huge_from);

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

/// An array that grows by fixed chunks, so that nothing moves and no append pauses to copy. Items that were
/// never written are zero, and cost no memory.
template <class Item>
class Chunks {
  static_assert(std::is_trivially_destructible_v<Item>);

 public:
  Item& operator[](std::size_t index) { return starts_[index / kPerChunk][index % kPerChunk]; }
  const Item& operator[](std::size_t index) const { return starts_[index / kPerChunk][index % kPerChunk]; }
  [[nodiscard]] std::size_t size() const { return size_; }

  Item& push_back(const Item& item) {
    resize(size_ + 1);
    return *new (&(*this)[size_ - 1]) Item(item);
  }
  /// Items that come back into view have what they had.
  void resize(std::size_t size) {
    if (size > capacity_) [[unlikely]]
      grow(size);
    size_ = size;
  }

  void map_ahead(ColdMemory& cold) {
    const std::size_t used = size_ * sizeof(Item);
    constexpr std::size_t kStep = Pages::kSmall;
    if (used < kStep) return;
    // Touching one byte of a huge page brings all of it.
    for (warmed_ = std::max(warmed_, used / kStep * kStep); warmed_ < used + 2 * kStep; warmed_ += kStep) {
      grow(warmed_ / sizeof(Item) + 1);
      cold.emplace_back(pages_[warmed_ / kChunkBytes].data() + warmed_ % kChunkBytes, kStep);
    }
  }

 private:
  /// A power of two, that fills whole huge pages.
  static constexpr std::size_t kPerChunk = Pages::kHugePage >> std::countr_zero(sizeof(Item));
  static constexpr std::size_t kChunkBytes = kPerChunk * sizeof(Item);

  [[gnu::noinline]] void grow(std::size_t size) {
    for (; capacity_ < size; capacity_ += kPerChunk) {
      pages_.emplace_back(kChunkBytes, pages_.empty() ? Pages::kSmall : 0);
      starts_.push_back(reinterpret_cast<Item*>(pages_.back().data()));
    }
  }

  std::vector<Item*> starts_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::vector<Pages> pages_;
  std::size_t warmed_ = 0;
};

/// A vector whose new items are written in place. `std::vector` clears or copies each first, and g++ does
/// that with string instructions that take longer than the rest of a row.
template <class Item>
class Scratch {
 public:
  /// It has whatever was there last.
  Item& append() {
    if (end_ == items_.data() + items_.size()) [[unlikely]]
      grow();
    claim_ahead(end_);
    if constexpr (sizeof(Item) > 64) claim_ahead(reinterpret_cast<const char*>(end_) + 64);
    return *end_++;
  }
  void truncate(std::size_t size) { end_ = items_.data() + size; }
  void clear() { truncate(0); }

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end_ - items_.data()); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] const Item& front() const { return *begin(); }
  [[nodiscard]] const Item& back() const { return end_[-1]; }
  [[nodiscard]] Item* begin() { return items_.data(); }
  [[nodiscard]] Item* end() { return end_; }
  [[nodiscard]] const Item* begin() const { return items_.data(); }
  [[nodiscard]] const Item* end() const { return end_; }
  Item& operator[](std::size_t index) { return items_[index]; }
  const Item& operator[](std::size_t index) const { return items_[index]; }

  Scratch() = default;
  Scratch(Scratch&& other) noexcept { *this = std::move(other); }
  Scratch& operator=(Scratch&& other) noexcept {
    items_.swap(other.items_);
    std::swap(end_, other.end_);
    return *this;
  }

 private:
  [[gnu::noinline]] void grow() {
    const std::size_t used = size();
    items_.resize(2 * used + 1);
    truncate(used);
  }

  std::vector<Item> items_;
  Item* end_ = nullptr;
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
    claim_ahead(next_);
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
