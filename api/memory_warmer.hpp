#pragma once

#include <atomic>

#include "engine/rows/arena.hpp"

namespace deltamatch {

/// Has the kernel clear memory before the engine writes to it, on whichever thread is free, while the writer
/// goes on. It changes no byte, and so no result.
///
/// A huge page usually costs a tenth of a millisecond. Where the kernel must first compact memory, or a
/// hypervisor has taken idle memory back, it costs more than it saves; after a few such, small pages are
/// used.
class MemoryWarmer {
 public:
  /// Empties `cold`.
  void warm(ColdMemory& cold);

 private:
  std::atomic<int> slow_pages_ = 0;
};

}  // namespace deltamatch
