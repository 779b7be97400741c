#pragma once

#include "deltamatch/replay.hpp"
#include "python/native/interruption.hpp"

namespace deltamatch::bindings {

class Frame;

/// A file by its path, or a frame with the name that its rejects and warnings get.
struct NamedSource {
  std::string name;
  std::shared_ptr<const Frame> frame{};
  /// Whether the frame is only some rows of a larger table.
  bool is_part = false;
};

/// `replay` for one source, and then `Loader::finish`, which it calls after a fault too.
ReplaySummary load(Loader& loader, const NamedSource& source, const Reading& reading, unsigned threads,
                   const Interruption& interruption);

}  // namespace deltamatch::bindings
