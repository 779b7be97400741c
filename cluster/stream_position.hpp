#pragma once

#include <cstdint>
#include <sstream>

#include "config/nats_config.hpp"
#include "deltamatch/store.hpp"

namespace deltamatch {

/// A message of any partition, up to which a worker has all of its own. The time tells it from another that
/// took its seq after the stream lost it.
struct StreamPosition {
  std::uint64_t seq = 0;
  std::int64_t time = 0;

  static StreamPosition in(const SourcePositions& positions) {
    StreamPosition position;
    if (const auto found = positions.find(kStreamSource); found != positions.end())
      std::istringstream(found->second) >> position.seq >> position.time;
    return position;
  }
  [[nodiscard]] SourcePosition stored() const {
    return {kStreamSource, std::to_string(seq) + ' ' + std::to_string(time)};
  }
};

}  // namespace deltamatch
