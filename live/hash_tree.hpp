#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "engine/rows/trade_view.hpp"
#include "reconcile/breaks.hpp"

/// The hash tree over unmatched rows, or breaks. docs/consumers.md defines it.
namespace deltamatch {

/// The sum of some rows' hashes modulo 2^256, and their number.
struct RowSum {
  UInt128 high = 0;
  UInt128 low = 0;
  std::int64_t count = 0;

  RowSum& operator+=(const RowSum& other) {
    low += other.low;
    high += other.high + static_cast<UInt128>(low < other.low);
    count += other.count;
    return *this;
  }
  RowSum operator-() const { return {~high + static_cast<UInt128>(low == 0), -low, -count}; }

  [[nodiscard]] std::string hex() const;
};

/// `attributes` are the store's columns of them.
RowSum hash_row(Seq seq, const TradeView& row, const std::vector<std::string>& attributes);
RowSum hash_break(const Break& found);

class HashTree {
 public:
  static constexpr unsigned kDepth = 4;
  static constexpr unsigned kChildren = 16;

  /// It has the rows whose `seq` modulo 16^4, as four hex digits, starts with its name.
  struct Node {
    unsigned depth = 0;
    std::uint32_t number = 0;

    static std::optional<Node> parse(std::string_view name);
    static Node leaf_of(Seq seq) { return {kDepth, static_cast<std::uint16_t>(seq)}; }
    [[nodiscard]] std::string name() const;
    [[nodiscard]] Node child(unsigned digit) const { return {depth + 1, number * kChildren + digit}; }
  };

  HashTree();

  void add(Seq seq, const RowSum& sum) {
    for (unsigned depth = 0; depth <= kDepth; ++depth)
      levels_[depth][Node::leaf_of(seq).number >> 4 * (kDepth - depth)] += sum;
  }
  const RowSum& operator[](Node node) const { return levels_[node.depth][node.number]; }

 private:
  std::array<std::vector<RowSum>, kDepth + 1> levels_;
};

}  // namespace deltamatch
