#pragma once

#include <cstdio>
#include <cstdlib>

namespace deltamatch {

/// Stops the process, in release builds too: a book that is wrong must not be published.
inline void invariant(bool holds, const char* claim) {
  if (holds) [[likely]]
    return;
  static_cast<void>(std::fprintf(stderr, "deltamatch: broken invariant: %s\n", claim));
  std::abort();
}

}  // namespace deltamatch
