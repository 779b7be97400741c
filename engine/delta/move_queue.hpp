#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/daily/ledger.hpp"

namespace deltamatch {

struct BookMoves {
  KeyId key;
  /// In the order that they came.
  std::span<Slot> entered{};
  std::span<Slot> withdrawn{};
};

/// The rows that are to join or leave books, and a counting sort of them by book.
class MoveQueue {
 public:
  /// Must follow any growth of the keys.
  void cover(std::size_t keys) { counts_.resize(keys); }
  void map_ahead(ColdMemory& cold) { entered_.map_ahead(cold); }

  /// Lists a book even if it has no moves.
  void touch(KeyId key) {
    if (counts_[key] != 0) return;
    counts_[key] = 1;
    touched_.push_back({key});
  }
  void enter(Move move) { entered_.push_back(move); }
  void withdraw(Move move) {
    touch(move.key);
    withdrawn_.push_back(move);
  }

  /// Valid until `clear`, which must come next.
  std::span<const BookMoves> group();
  void clear();

 private:
  Chunks<Move> entered_;
  std::vector<Move> withdrawn_;
  /// By key: 0 if it is untouched, else one more than has entered. `group` makes them its cursors.
  std::vector<std::uint32_t> counts_;
  std::vector<BookMoves> touched_;
  std::optional<Pages> grouped_;
};

}  // namespace deltamatch
