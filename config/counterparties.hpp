#pragma once

#include <filesystem>

#include "deltamatch/breaks.hpp"
#include "deltamatch/reading.hpp"

namespace deltamatch {

/// One `[[counterparty]]`. A store remembers the part that says how it is compared.
struct CounterpartyConfig {
  Counterparty compared;
  ReadOptions input;
  /// Into which its statements are dropped; it may be empty. Each then `replaces` its dates, or only adds
  /// rows.
  std::string folder;
  bool replaces = false;
};

}  // namespace deltamatch
