#pragma once

#include <functional>
#include <utility>
#include <vector>

namespace deltamatch {

/// How to take back each step of a batch that may yet be refused. A batch that is sure to be applied
/// records nothing.
class UndoLog {
 public:
  void begin() { recording_ = true; }
  [[nodiscard]] bool recording() const { return recording_; }

  template <class Step>
  void record(Step&& step) {
    if (recording_) [[unlikely]]
      keep(std::forward<Step>(step));
  }

  void forget() {
    recording_ = false;
    steps_.clear();
  }

  void roll_back() {
    recording_ = false;
    for (; !steps_.empty(); steps_.pop_back()) steps_.back()();
  }

 private:
  template <class Step>
  [[gnu::noinline]] void keep(Step step) {
    steps_.emplace_back(std::move(step));
  }

  bool recording_ = false;
  std::vector<std::function<void()>> steps_;
};

}  // namespace deltamatch
