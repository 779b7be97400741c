#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

/// Values packed end to end. Each call moves its cursor on; the caller answers for the room.
namespace deltamatch {

constexpr std::size_t kMaxVarintSize = 10;

template <class Value>
void put_bytes(char*& out, const Value& value) {
  static_assert(std::is_trivially_copyable_v<Value>);
  std::memcpy(out, &value, sizeof value);
  out += sizeof value;
}

template <class Value>
Value take_bytes(const char*& in) {
  Value value;
  std::memcpy(&value, in, sizeof value);
  in += sizeof value;
  return value;
}

inline void put_varint(char*& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
}

inline std::uint64_t take_varint(const char*& in) {
  if (static_cast<unsigned char>(*in) < 0x80) [[likely]]
    return static_cast<unsigned char>(*in++);
  std::uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(*in++);
    value |= std::uint64_t{byte & 0x7FU} << (shift & 63);
    if (byte < 0x80) return value;
  }
}

/// Ids and symbols are a few bytes long, where a call to `memcpy` costs more than the copy.
inline void put_raw(char*& out, std::string_view text) {
  const std::size_t size = text.size();
  const char* in = text.data();
  if (size > 16) {
    std::memcpy(out, in, size);
  } else if (size >= 8) {
    std::memcpy(out, in, 8);
    std::memcpy(out + size - 8, in + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(out, in, 4);
    std::memcpy(out + size - 4, in + size - 4, 4);
  } else if (size > 0) {
    out[0] = in[0];
    out[size / 2] = in[size / 2];
    out[size - 1] = in[size - 1];
  }
  out += size;
}

/// Whether `bytes` starts with `text`; inline for the same reason.
inline bool same_bytes(const char* bytes, std::string_view text) {
  const std::size_t size = text.size();
  const auto same = [&](std::size_t at, std::size_t count) {
    return std::memcmp(bytes + at, text.data() + at, count) == 0;
  };
  if (size > 32) return same(0, size);
  if (size >= 16) return same(0, 16) && same(size - 16, 16);
  if (size >= 8) return same(0, 8) && same(size - 8, 8);
  return std::equal(text.begin(), text.end(), bytes, [](char left, char right) { return left == right; });
}

inline void put_text(char*& out, std::string_view text) {
  put_varint(out, text.size());
  put_raw(out, text);
}

inline std::string_view take_text(const char*& in) {
  const std::size_t size = take_varint(in);
  in += size;
  return {in - size, size};
}

}  // namespace deltamatch
