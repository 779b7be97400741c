#include "api/memory_warmer.hpp"

#include <sys/mman.h>

#include <chrono>

namespace deltamatch {

void MemoryWarmer::warm(ColdMemory& cold) {
  constexpr int kMostSlowPages = 8;
  constexpr std::chrono::microseconds kSlow(1500);
  for (const std::span<char> region : cold) {
    if (slow_pages_ >= kMostSlowPages) madvise(region.data(), region.size(), MADV_NOHUGEPAGE);
    const auto began = std::chrono::steady_clock::now();
    madvise(region.data(), region.size(), MADV_POPULATE_WRITE);
    if (std::chrono::steady_clock::now() - began > kSlow) ++slow_pages_;
  }
  cold.clear();
}

}  // namespace deltamatch
