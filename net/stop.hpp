#pragma once

#include <atomic>
#include <chrono>
#include <stdexcept>

#include "system/descriptor.hpp"

namespace deltamatch {

using Clock = std::chrono::steady_clock;

/// Thrown by a wait that was given up because the process is stopping.
struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("the server is stopping") {}
};

/// Tells every thread of a process that it is time to finish.
class Stop {
 public:
  Stop();

  /// A signal handler may call it.
  void raise();
  [[nodiscard]] bool raised() const { return raised_at_ != 0; }
  /// Returns false, early, once raised.
  bool sleep_for(Clock::duration time) const;

  /// Waits for `poll` events on a descriptor, and says whether they came. Once raised it waits no longer, or
  /// if `finishing`, only until the time allowed for that is up.
  bool wait(int descriptor, short events, Clock::time_point deadline, bool finishing) const;

  static constexpr std::chrono::seconds kTimeToFinish{5};

 private:
  Descriptor event_;
  std::atomic<Clock::rep> raised_at_ = 0;
};

}  // namespace deltamatch
