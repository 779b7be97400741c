#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "deltamatch/trade.hpp"
#include "net/spool.hpp"

namespace deltamatch {

/// The last few pieces that streams were sent. Listeners wake together and mostly want the same, so it is
/// written and held once for all of them. Any thread may call it.
class SharedPieces {
 public:
  /// The table, the account, and the version that it leads on from.
  using Key = std::tuple<std::string, std::string, Seq>;
  struct Piece {
    std::shared_ptr<const Spool> bytes;
    Seq reached = 0;
  };

  /// Its `bytes` are null if there is none.
  [[nodiscard]] Piece find(const Key& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = pieces_.find(key);
    return found == pieces_.end() ? Piece() : found->second;
  }

  void keep(Key key, Piece piece) {
    constexpr std::size_t kMostKept = 32;
    const std::lock_guard lock(mutex_);
    if (pieces_.size() == kMostKept) pieces_.clear();
    pieces_.insert_or_assign(std::move(key), std::move(piece));
  }

 private:
  mutable std::mutex mutex_;
  std::map<Key, Piece> pieces_;
};

}  // namespace deltamatch
