#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace deltamatch {

/// Finds every place where any of three bytes stands, 64 bytes of text at a step.
class ByteScan {
 public:
  enum class Kernel : std::uint8_t { kPortable, kAvx2 };

  /// The fastest that this processor has.
  static Kernel best_kernel();

  explicit ByteScan(Kernel kernel = best_kernel()) : kernel_(kernel) {}

  /// Offsets into `text`, ascending. Valid until the next call.
  std::span<const std::uint32_t> find(std::string_view text, std::array<char, 3> wanted);

 private:
  Kernel kernel_;
  std::unique_ptr<std::uint32_t[]> offsets_;
  std::size_t capacity_ = 0;
};

}  // namespace deltamatch
