#pragma once

#include "net/http_server.hpp"
#include "server/state/server_state.hpp"

namespace deltamatch {

/// Lets posted batches share a sync without a thread waiting for each. Any thread may call it.
class WriteQueue {
 public:
  explicit WriteQueue(Live& live) : live_(live) {}

  /// `done` follows once `batch` is on disk and has its receipt. If no commit is under way, the caller's
  /// thread makes this one, and those of all that come meanwhile.
  void book(Booking& batch, Done done);

 private:
  Live& live_;
  std::mutex mutex_;
  std::vector<std::pair<Booking*, Done>> waiting_;
  bool is_committing_ = false;
};

}  // namespace deltamatch
