#pragma once

#include "live/replicas.hpp"

namespace deltamatch {

/// What consumers read: the batches after any version that is kept. Any thread may call it.
class ChangeFeed {
 public:
  ChangeFeed(LiveWriter& live, Replicas& replicas) : live_(live), replicas_(replicas) {}

  /// Shows `take` at least one of the batches from `after` towards `last`, which is later, and returns the
  /// version reached. Where none was published from there, one is worked out by time travel.
  Seq read(Seq after, Seq last, PublishedLog::Take take, bool with_breaks);

 private:
  LiveWriter& live_;
  Replicas& replicas_;
};

}  // namespace deltamatch
