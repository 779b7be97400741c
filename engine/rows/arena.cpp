#include "engine/rows/arena.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <chrono>

namespace deltamatch {
namespace {

/// A huge page usually costs a tenth of a millisecond. Where the kernel must first compact memory, or a
/// hypervisor has taken idle memory back, it costs several, which is more than it saves. So after a slow one
/// the next few are not asked for. The time decides nothing but that.
void populate(char* start, std::size_t size) {
  static std::atomic<int> small_pages_left = 0;
  const bool huge = small_pages_left.load() <= 0;
  const auto began = std::chrono::steady_clock::now();
  if (huge) madvise(start, size, MADV_HUGEPAGE);
  madvise(start, size, MADV_POPULATE_WRITE);
  if (!huge) {
    --small_pages_left;
  } else if (std::chrono::steady_clock::now() - began > std::chrono::microseconds(1500)) {
    small_pages_left = 16;
  }
}

}  // namespace

Pages::Pages(std::size_t size, bool all_needed) : size_(size) {
  std::size_t mapped = all_needed ? size + kHugePage : size;
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mapping_ = {start, Unmap{mapped}};
  if (all_needed) std::align(kHugePage, size, start, mapped);
  data_ = static_cast<char*>(start);
  for (std::size_t at = 0; all_needed && at < size; at += kHugePage)
    populate(data_ + at, std::min(kHugePage, size - at));
}

void Pages::Unmap::operator()(void* start) const {
  munmap(start, size);
}

void TextArena::grow(std::size_t size) {
  if (used_ < pages_.size() && pages_[used_].size() < size) {
    pages_.erase(pages_.begin() + static_cast<std::ptrdiff_t>(used_), pages_.end());
  }
  if (used_ == pages_.size()) pages_.emplace_back(std::max(size, Pages::kHugePage), used_ > 0);
  next_ = pages_[used_].data();
  end_ = next_ + pages_[used_++].size();
}

void TextArena::truncate(const Mark& mark) {
  used_ = mark.pages;
  next_ = mark.next;
  end_ = used_ == 0 ? nullptr : pages_[used_ - 1].data() + pages_[used_ - 1].size();
}

}  // namespace deltamatch
