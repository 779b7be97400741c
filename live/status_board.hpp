#pragma once

#include <mutex>

#include "deltamatch/live_store.hpp"

namespace deltamatch {

/// What the writer has last made known, so that other threads can read it without holding the writer up.
class StatusBoard {
 public:
  struct Posted : LiveStatus {
    std::shared_ptr<const std::vector<std::string>> attributes{};
    std::shared_ptr<const Settings> settings{};
    /// Counts the rolls, vacuums and new settings, after which a reader must open the store again.
    std::uint64_t generation = 0;
  };

  [[nodiscard]] Posted read() const {
    const std::lock_guard lock(mutex_);
    return posted_;
  }
  void post(Posted posted) {
    const std::lock_guard lock(mutex_);
    posted_ = std::move(posted);
  }

  /// Empty unless the store has failed.
  [[nodiscard]] std::string failure() const {
    const std::lock_guard lock(mutex_);
    return failure_;
  }
  /// The first failure is the cause of any others.
  void post_failure(std::string_view failure) {
    const std::lock_guard lock(mutex_);
    if (failure_.empty()) failure_ = failure;
  }

 private:
  mutable std::mutex mutex_;
  Posted posted_;
  std::string failure_;
};

}  // namespace deltamatch
