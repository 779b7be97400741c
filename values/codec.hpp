#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "deltamatch/store.hpp"
#include "values/arithmetic.hpp"
#include "values/packing.hpp"

/// The primitive values of docs/format.md. `Encoder` and `Decoder` have the same calls, so that one function
/// can state a record's layout for both.
namespace deltamatch {

constexpr std::uint64_t zigzag(std::int64_t value) {
  return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
}
constexpr std::int64_t unzigzag(std::uint64_t bits) {
  return static_cast<std::int64_t>(bits >> 1 ^ -(bits & 1));
}

class Encoder {
 public:
  template <class Value>
  void number(const Value& value) {
    std::uint64_t bits = static_cast<std::uint64_t>(value);
    if constexpr (std::is_signed_v<Value>) bits = zigzag(value);
    if (bits < 0x80) return bytes.push_back(static_cast<char>(bits));
    std::array<char, kMaxVarintSize> digits{};
    char* end = digits.data();
    put_varint(end, bits);
    bytes.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
  }
  /// A duration, or a time or a date since 1970, in its own unit.
  template <class Rep, class Period>
  void count(std::chrono::duration<Rep, Period> span) {
    number(span.count());
  }
  template <class Duration>
  void count(std::chrono::sys_time<Duration> moment) {
    count(moment.time_since_epoch());
  }
  void text(std::string_view value) {
    number(value.size());
    bytes += value;
  }
  void decimal(const Decimal& value) {
    const auto steps = narrow<10>(value);
    const bool is_short = steps && *steps < std::int64_t{1} << 61 && *steps > -(std::int64_t{1} << 61);
    number(is_short ? zigzag(*steps) + 1 : 0);
    if (!is_short) bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <class Items, class Each>
  void list(Items& items, Each each) {
    number(items.size());
    for (auto& item : items) each(item);
  }
  template <class Map, class Each>
  void map(Map& entries, Each each) {
    list(entries, [&](auto& entry) {
      text(entry.first);
      each(entry.second);
    });
  }

  std::string bytes;
};

/// Its bytes have passed a checksum, so a fault in them is one in the program that wrote them.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes = {}) : rest_(bytes) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) [[unlikely]]
      refuse();
    rest_.remove_prefix(size);
    return {rest_.data() - size, size};
  }

  std::uint64_t next() {
    std::uint64_t bits = 0;
    std::size_t size = 0;
    for (bool goes_on = true; goes_on; ++size) {
      if (size == rest_.size()) [[unlikely]]
        refuse();
      const auto byte = static_cast<unsigned char>(rest_[size]);
      bits |= std::uint64_t{byte & 0x7FU} << (7 * size & 63);
      goes_on = byte >= 0x80;
    }
    rest_.remove_prefix(size);
    return bits;
  }

  template <class Value>
  void number(Value& value) {
    if constexpr (std::is_signed_v<Value>) {
      value = static_cast<Value>(unzigzag(next()));
    } else {
      value = static_cast<Value>(next());
    }
  }
  template <class Rep, class Period>
  void count(std::chrono::duration<Rep, Period>& span) {
    span = std::chrono::duration<Rep, Period>(unzigzag(next()));
  }
  template <class Duration>
  void count(std::chrono::sys_time<Duration>& moment) {
    moment = std::chrono::sys_time<Duration>(Duration(unzigzag(next())));
  }
  template <class Text>
  void text(Text& value) {
    value = take(next());
  }
  void decimal(Decimal& value) {
    if (const std::uint64_t bits = next(); bits != 0) {
      value = widen<10>(unzigzag(bits - 1));
    } else {
      const char* in = take(sizeof value).data();
      value = take_bytes<Decimal>(in);
    }
  }
  template <class Items, class Each>
  void list(Items& items, Each each) {
    items.clear();
    for (std::uint64_t left = next(); left > 0; --left) each(items.emplace_back());
  }
  template <class Map, class Each>
  void map(Map& entries, Each each) {
    for (std::uint64_t left = next(); left > 0; --left) each(entries[std::string(take(next()))]);
  }

  [[noreturn, gnu::noinline]] static void refuse() {
    throw StoreError("a stored record is malformed, though its checksum is right");
  }

 private:
  std::string_view rest_;
};

template <class Codec, class AnyReject>
void reject_layout(Codec& codec, AnyReject& reject) {
  codec.number(reject.line);
  codec.number(reject.seq);
  for (auto* text : {&reject.file, &reject.column, &reject.value, &reject.reason, &reject.text})
    codec.text(*text);
}

}  // namespace deltamatch
