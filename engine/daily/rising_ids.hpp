#pragma once

#include <cstdint>
#include <string_view>

#include "deltamatch/decimal.hpp"
#include "engine/daily/undo_log.hpp"
#include "engine/rows/arena.hpp"
#include "values/packing.hpp"

namespace deltamatch {

/// Most venues number their fills upwards. An id above the last is in order here at the cost of one
/// comparison, where a hash table would cost a cache miss.
///
/// It holds 32-bit values, and `name_of` gives a value's id, whose text must not move.
template <class NameOf>
class RisingIds {
 public:
  RisingIds(NameOf name_of, UndoLog& undo) : name_of_(name_of), undo_(undo) {}

  [[nodiscard]] std::size_t size() const { return values_.size() - first_; }
  [[nodiscard]] bool would_rise(std::string_view id) const { return is_below(highest_, id); }

  /// `id` must rise.
  void push(std::string_view id, std::uint32_t value) {
    undo_.record([this, highest = highest_] {
      values_.truncate(values_.size() - 1);
      highest_ = highest;
    });
    values_.push_back(value);
    highest_ = id;
  }

  std::uint32_t take_lowest() {
    undo_.record([this] { --first_; });
    return values_[first_++];
  }

  /// Null if it is not here.
  std::uint32_t* find(std::string_view id) {
    if (size() == 0 || would_rise(id) || is_below(id, name_at(first_))) return nullptr;
    // Resends come in their first order, and an id is often asked for twice.
    for (const std::size_t near : {last_found_, last_found_ + 1}) {
      if (near >= first_ && near < values_.size() && name_at(near) == id) return &values_[last_found_ = near];
    }
    ++searches;
    std::size_t low = first_;
    for (std::size_t count = size(); count > 1; count -= count / 2) {
      if (!is_below(id, name_at(low + count / 2))) low += count / 2;
    }
    return name_at(low) == id ? &values_[last_found_ = low] : nullptr;
  }

  /// How often `find` has had to search. Its owner may reset it.
  std::size_t searches = 0;

 private:
  /// Shorter first, so that numbers rise with or without leading zeros.
  static bool is_below(std::string_view left, std::string_view right) {
    const std::size_t size = left.size();
    if (size != right.size()) return size < right.size();
    if (size < 8 || size > 16) return left < right;
    const auto number = [size](const char* first) {
      const char* last = first + size - 8;
      return UInt128{__builtin_bswap64(take_bytes<std::uint64_t>(first))} << 64 |
             __builtin_bswap64(take_bytes<std::uint64_t>(last));
    };
    return number(left.data()) < number(right.data());
  }
  [[nodiscard]] std::string_view name_at(std::size_t at) const { return name_of_(values_[at]); }

  NameOf name_of_;
  UndoLog& undo_;
  Chunks<std::uint32_t> values_;
  std::size_t first_ = 0;
  std::size_t last_found_ = 0;
  std::string_view highest_;
};

}  // namespace deltamatch
