#pragma once

#include <mutex>
#include <vector>

#include "deltamatch/live_store.hpp"

namespace deltamatch {

/// The sizes of the two tables through the day, in at most a thousand samples. Any thread may call it.
class Activity {
 public:
  void note(const Sample& sample) {
    const std::lock_guard lock(mutex_);
    // The last sample is always the latest, and stays only if it is a full step after the one before.
    if (samples_.size() > 1 && samples_.back().time - samples_[samples_.size() - 2].time < step_)
      samples_.pop_back();
    samples_.push_back(sample);
    if (samples_.size() <= kMost) return;
    for (std::size_t i = 0; i <= kMost / 2; ++i) samples_[i] = samples_[2 * i];
    samples_.resize(kMost / 2 + 1);
    step_ *= 2;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    samples_.clear();
    step_ = kFirstStep;
  }

  [[nodiscard]] std::vector<Sample> samples() const {
    const std::lock_guard lock(mutex_);
    return samples_;
  }

 private:
  static constexpr std::size_t kMost = 1000;
  static constexpr std::chrono::milliseconds kFirstStep{100};

  mutable std::mutex mutex_;
  std::vector<Sample> samples_;
  std::chrono::milliseconds step_ = kFirstStep;
};

}  // namespace deltamatch
