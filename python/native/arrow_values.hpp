#pragma once

#include <array>
#include <cstring>
#include <string_view>

#include "python/native/column_type.hpp"

/// Readers of one array's buffers. Each holds just what it needs, so a loop over rows keeps it in registers.
/// Rows count from the array's own offset.
namespace deltamatch::bindings {

template <class Value>
struct Values {
  explicit Values(const ArrowArray& array)
      : bytes(static_cast<const char*>(array.buffers[1]) +
              static_cast<std::size_t>(array.offset) * sizeof(Value)) {}

  /// Arrow does not promise that a buffer is aligned.
  Value operator[](std::size_t row) const {
    Value value;
    std::memcpy(&value, bytes + row * sizeof value, sizeof value);
    return value;
  }

  const char* bytes;
};

struct Bits {
  /// Which cells are not null.
  static Bits present_in(const ArrowArray& array) {
    return {array.null_count == 0 || array.n_buffers == 0 ? nullptr : array.buffers[0], array.offset};
  }

  bool operator[](std::size_t row) const {
    row += static_cast<std::size_t>(offset);
    return bits == nullptr || (static_cast<const std::uint8_t*>(bits)[row / 8] >> row % 8 & 1) != 0;
  }

  /// Null if all are set.
  const void* bits;
  std::int64_t offset;
};

template <class Offset>
struct Texts {
  explicit Texts(const ArrowArray& array)
      : offsets(array), bytes(static_cast<const char*>(array.buffers[2])) {}

  std::string_view operator[](std::size_t row) const {
    return {bytes + offsets[row], bytes + offsets[row + 1]};
  }

  Values<Offset> offsets;
  const char* bytes;
};

/// A view holds a short text itself, and says where a longer one is.
struct TextViews {
  explicit TextViews(const ArrowArray& array) : words(array), buffers(array.buffers + 2) {}

  std::string_view operator[](std::size_t row) const {
    constexpr std::size_t kLongestInside = 12;
    const auto [size, prefix, buffer, offset] = words[row];
    return {size <= kLongestInside ? words.bytes + row * sizeof words[row] + sizeof size
                                   : static_cast<const char*>(buffers[buffer]) + offset,
            size};
  }

  Values<std::array<std::uint32_t, 4>> words;
  const void* const* buffers;
};

/// These call `visit` with the reader for an array of that type.
template <class Visit>
auto with_texts(const ColumnType& type, const ArrowArray& array, Visit visit) {
  if (type.kind == ColumnType::Kind::kTextView) return visit(TextViews(array));
  return type.width == 4 ? visit(Texts<std::int32_t>(array)) : visit(Texts<std::int64_t>(array));
}

template <class Visit>
auto with_integers(const ColumnType& type, const ArrowArray& array, Visit visit) {
  const auto of_width = [&]<class Signed>(Signed /*example*/) {
    return type.kind == ColumnType::Kind::kUnsigned ? visit(Values<std::make_unsigned_t<Signed>>(array))
                                                    : visit(Values<Signed>(array));
  };
  if (type.width == 1) return of_width(std::int8_t());
  if (type.width == 2) return of_width(std::int16_t());
  if (type.width == 4) return of_width(std::int32_t());
  return of_width(std::int64_t());
}

}  // namespace deltamatch::bindings
