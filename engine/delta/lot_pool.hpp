#pragma once

#include <array>
#include <boost/pool/pool.hpp>
#include <cstddef>
#include <new>

#include "engine/delta/lot.hpp"

namespace deltamatch {

/// Memory for the nodes that hold lots, which come and go with nearly every trade. For one thread at a time.
class LotPool {
 public:
  /// A node is a lot and the links of one, two or three indexes.
  template <class Node>
  boost::pool<>& of() {
    constexpr std::size_t kLinks = sizeof(Node) - sizeof(Lot);
    static_assert(kLinks == 16 || kLinks == 48 || kLinks == 64);
    return pools_[kLinks / 32];
  }

 private:
  static boost::pool<> pool_with(std::size_t links) { return boost::pool<>(sizeof(Lot) + links, 16, 512); }

  std::array<boost::pool<>, 3> pools_{pool_with(16), pool_with(48), pool_with(64)};
};

/// MultiIndex's ordered and sequenced indexes ask for one node at a time.
template <class Node>
struct LotAllocator {
  using value_type = Node;

  explicit LotAllocator(LotPool& source) : pool(&source) {}
  template <class Other>
  LotAllocator(const LotAllocator<Other>& other) : pool(other.pool) {}

  Node* allocate(std::size_t /*count*/) {
    void* node = pool->of<Node>().malloc();
    if (node == nullptr) throw std::bad_alloc();
    return static_cast<Node*>(node);
  }
  void deallocate(Node* node, std::size_t /*count*/) { pool->of<Node>().free(node); }

  friend bool operator==(const LotAllocator&, const LotAllocator&) = default;

  LotPool* pool;
};

}  // namespace deltamatch
