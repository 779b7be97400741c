#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace deltamatch {

/// Finds what gives CSV text its shape, 64 bytes at a step, with the widest vectors that the processor has.
class ByteScan {
 public:
  /// Offsets into the text, ascending.
  struct Found {
    /// Each delimiter, line feed and quote.
    std::span<std::uint32_t> marks;
    /// Each line feed and quote, and each byte at a cell's edge that might have to be trimmed: those up to
    /// `'`, and those past ASCII. After them stands one that is past the text.
    std::span<const std::uint32_t> stops;
  };

  /// It writes the marks and the stops, and moves both cursors on.
  using Kernel = void (*)(std::string_view text, char delimiter, std::uint32_t*& marks,
                          std::uint32_t*& stops);
  /// Those that this processor can run, the fastest first.
  static const std::vector<Kernel>& kernels();

  explicit ByteScan(Kernel kernel = kernels().front()) : kernel_(kernel) {}

  /// Valid until the next call.
  Found find(std::string_view text, char delimiter);

 private:
  Kernel kernel_;
  std::unique_ptr<std::uint32_t[]> offsets_;
  std::size_t capacity_ = 0;
};

}  // namespace deltamatch
