#include "engine/rows/arena.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace deltamatch {

Pages::Pages(std::size_t size, std::size_t huge_from) : size_(size) {
  const bool huge = huge_from < size;
  const std::size_t huge_size = huge ? (size - huge_from + kHugePage - 1) / kHugePage * kHugePage : 0;
  std::size_t mapped = huge ? huge_from + huge_size + kHugePage : size;
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mapping_ = {start, Unmap{mapped}};
  data_ = static_cast<char*>(start);
  if (!huge) return;
  start = data_ + huge_from;
  mapped -= huge_from;
  madvise(std::align(kHugePage, huge_size, start, mapped), huge_size, MADV_HUGEPAGE);
  data_ = static_cast<char*>(start) - huge_from;
}

void TextArena::map_ahead(ColdMemory& cold) {
  if (used_ < 2 || used_ < pages_.size()) return;
  cold.emplace_back(pages_.emplace_back(Pages::kHugePage, 0).data(), Pages::kHugePage);
}

void Pages::Unmap::operator()(void* start) const {
  munmap(start, size);
}

void TextArena::grow(std::size_t size) {
  if (used_ < pages_.size() && pages_[used_].size() < size) {
    pages_.erase(pages_.begin() + static_cast<std::ptrdiff_t>(used_), pages_.end());
  }
  if (used_ == pages_.size())
    pages_.emplace_back(std::max(size, Pages::kHugePage), used_ == 0 ? Pages::kSmall : 0);
  next_ = pages_[used_].data();
  end_ = next_ + pages_[used_++].size();
}

void TextArena::truncate(const Mark& mark) {
  used_ = mark.pages;
  next_ = mark.next;
  end_ = used_ == 0 ? nullptr : pages_[used_ - 1].data() + pages_[used_ - 1].size();
}

}  // namespace deltamatch
