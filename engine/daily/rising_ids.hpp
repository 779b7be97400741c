#pragma once

#include <cstdint>
#include <string_view>

#include "deltamatch/decimal.hpp"
#include "engine/daily/undo_log.hpp"
#include "engine/rows/arena.hpp"
#include "values/digits.hpp"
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
      values_.resize(values_.size() - 1);
      highest_ = highest;
    });
    claim_ahead(&values_.push_back(value));
    highest_ = id;
  }

  /// How many were ever pushed and not taken back.
  [[nodiscard]] std::size_t end() const { return values_.size(); }

  /// How many ids of another series, all pushed since `end()` was `since`, keep `id` from rising; 0 if it is
  /// not so. An event's id among a venue's fills would otherwise stand above all the fills that follow.
  [[nodiscard]] std::size_t strays_above(std::string_view id, std::size_t since) const {
    if (size() < kFewestInSeries || id.empty()) return 0;
    const auto is_of_series = [&](std::string_view other) {
      return other.size() == id.size() && other[0] == id[0];
    };
    for (std::size_t count = 0; count <= kMostStrays && since + count <= end(); ++count) {
      const std::string_view below = name_at(end() - 1 - count);
      if (is_of_series(below)) return is_below(below, id) ? count : 0;
      if (is_below(below, id)) return 0;
    }
    return 0;
  }

  /// There must be another below it.
  std::uint32_t take_highest() {
    const std::uint32_t value = values_[end() - 1];
    undo_.record([this, value] {
      values_.push_back(value);
      highest_ = name_of_(value);
    });
    values_.resize(end() - 1);
    highest_ = name_at(end() - 1);
    return value;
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
    std::size_t low = first_;
    std::size_t high = values_.size() - 1;
    double low_number = number_in(name_at(low));
    double high_number = number_in(highest_);
    const double number = number_in(id);
    // Numbers that rise evenly say where to look. Where they mislead, the range is halved instead.
    for (std::size_t probes = 0; low <= high; ++probes) {
      const double share = (number - low_number) / (high_number - low_number);
      const bool is_guided = probes < kGuidedProbes && share >= 0 && share <= 1;
      const std::size_t at =
          low + static_cast<std::size_t>(static_cast<double>(high - low) * (is_guided ? share : 0.5));
      searches += static_cast<std::size_t>(probes == kGuidedProbes);
      const std::string_view there = name_at(at);
      if (there == id) return &values_[last_found_ = at];
      if (is_below(there, id)) {
        low = at + 1;
        low_number = std::min(number_in(there) + 1, number);
      } else if (at == low) {
        break;
      } else {
        high = at - 1;
        high_number = std::max(number_in(there) - 1, number);
      }
    }
    return nullptr;
  }

  /// How often `find` has had to search long. Its owner may reset it.
  std::size_t searches = 0;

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

 private:
  static constexpr std::size_t kGuidedProbes = 6;
  static constexpr std::size_t kMostStrays = 16;
  /// Random ids rise far less often than this.
  static constexpr std::size_t kFewestInSeries = 32;

  /// Of its last digits, which only guides a search.
  static double number_in(std::string_view id) {
    std::int64_t number = 0;
    for (const char c : id.substr(id.size() - std::min<std::size_t>(id.size(), 15)))
      number = is_digit(c) ? 10 * number + c - '0' : number;
    return static_cast<double>(number);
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
