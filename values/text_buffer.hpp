#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>

namespace deltamatch {

/// A growing run of bytes that is written in place, without the zero fill that `std::string` would pay.
class TextBuffer {
 public:
  /// Vector code may read this far past the end.
  static constexpr std::size_t kPadding = 64;

  /// Where the next `size` bytes go. `advance_to` keeps them.
  char* room(std::size_t size) {
    if (size_ + size + kPadding > capacity_) [[unlikely]]
      grow(size_ + size + kPadding);
    return bytes_.get() + size_;
  }
  void advance_to(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.get()); }

  void append(std::string_view text) { advance_to(std::copy(text.begin(), text.end(), room(text.size()))); }
  void truncate(std::size_t size) { size_ = size; }

  [[nodiscard]] std::string_view view() const { return {bytes_.get(), size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  [[gnu::noinline]] void grow(std::size_t needed) {
    capacity_ = std::max(needed, 2 * capacity_);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::copy_n(bytes_.get(), size_, larger.get());
    bytes_ = std::move(larger);
  }

  std::unique_ptr<char[]> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace deltamatch
