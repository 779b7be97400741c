#pragma once

#include <atomic>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "deltamatch/trade.hpp"

namespace deltamatch {

/// How far each listening consumer has been sent. Any thread may call it.
class Consumers {
 public:
  struct TooMany : std::runtime_error {
    TooMany()
        : std::runtime_error(
              "streams have all the connections that they may: the rest are kept for writers") {}
  };

  class Cursor {
   public:
    explicit Cursor(Consumers& all) : all_(all) {
      const std::lock_guard lock(all_.mutex_);
      if (all_.cursors_.size() >= all_.most) throw TooMany();
      all_.cursors_.insert(this);
    }
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;
    ~Cursor() {
      const std::lock_guard lock(all_.mutex_);
      all_.cursors_.erase(this);
    }

    /// Until it has a snapshot, it is behind nothing.
    std::atomic<Seq> version = ~Seq{0};

   private:
    Consumers& all_;
  };

  /// How many there are, and how far the slowest is behind `latest`.
  [[nodiscard]] std::pair<std::size_t, Seq> count_and_lag(Seq latest) const {
    const std::lock_guard lock(mutex_);
    Seq slowest = latest;
    for (const Cursor* cursor : cursors_) slowest = std::min(slowest, cursor->version.load());
    return {cursors_.size(), latest - slowest};
  }

  std::size_t most = 0;

 private:
  mutable std::mutex mutex_;
  std::unordered_set<const Cursor*> cursors_;
};

}  // namespace deltamatch
