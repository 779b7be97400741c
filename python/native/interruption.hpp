#pragma once

#include <atomic>
#include <stdexcept>

namespace deltamatch::bindings {

/// Lets one thread end the long call of another.
class Interruption {
 public:
  void request() { is_requested_ = true; }
  void check() const {
    if (is_requested_) throw std::runtime_error("interrupted");
  }

 private:
  std::atomic<bool> is_requested_ = false;
};

}  // namespace deltamatch::bindings
