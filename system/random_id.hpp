#pragma once

#include <fmt/format.h>

#include <random>
#include <string>

namespace deltamatch {

/// 32 hex digits.
inline std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace deltamatch
