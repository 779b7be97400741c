#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <vector>

namespace deltamatch {

/// How to take back each step of a batch that may yet be refused. A batch that is sure to be applied
/// records nothing.
class UndoLog {
 public:
  void begin() { recording_ = true; }
  [[nodiscard]] bool recording() const { return recording_; }

  /// `step` must be trivially copyable.
  template <class Step>
  void record(const Step& step) {
    if (recording_) [[unlikely]]
      keep(step);
  }

  void forget() {
    recording_ = false;
    steps_.clear();
    captures_.clear();
  }

  void roll_back() {
    recording_ = false;
    for (const char* end = captures_.data() + captures_.size(); !steps_.empty(); steps_.pop_back())
      steps_.back()(end);
    forget();
  }

 private:
  /// A server records steps for every trade, and `std::function` would allocate for each.
  template <class Step>
  [[gnu::noinline]] void keep(const Step& step) {
    const auto bytes = std::bit_cast<std::array<char, sizeof(Step)>>(step);
    captures_.insert(captures_.end(), bytes.begin(), bytes.end());
    steps_.push_back([](const char*& end) {
      std::array<char, sizeof(Step)> kept{};
      std::memcpy(kept.data(), end -= sizeof(Step), sizeof(Step));
      std::bit_cast<Step>(kept)();
    });
  }

  bool recording_ = false;
  std::vector<void (*)(const char*& end)> steps_;
  std::vector<char> captures_;
};

}  // namespace deltamatch
