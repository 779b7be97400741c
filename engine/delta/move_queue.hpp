#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/daily/ledger.hpp"
#include "engine/delta/fifo_tail.hpp"
#include "engine/executor.hpp"

namespace deltamatch {

struct BookMoves {
  KeyId key;
  /// The first `ordered` are in order.
  std::span<Slot> entered;
  std::size_t ordered;
  std::span<const Slot> withdrawn;
  /// Null unless every one of these rows allows a `FifoTail`.
  const FifoTail::Totals* totals;
};

/// The rows that are to join or leave books, and a counting sort of them by book.
class MoveQueue {
 public:
  /// Must follow any growth of the keys.
  void cover(std::size_t keys) { tallies_.resize(keys); }
  void map_ahead(ColdMemory& cold) { tallies_.map_ahead(cold); }
  void prefetch_tally(KeyId key) const {
    prefetch(&tallies_[key]);
    prefetch(&tallies_[key].next);
  }

  /// A trade that has just been admitted or amended, to its own book. Returns whether it is the book's first
  /// move.
  bool enter_trade(const Row& row, Slot slot) {
    Tally& tally = tallies_[row.key];
    const bool is_first = touch(row.key, tally);
    count(row, 1, tally);
    if ((row.time < tally.last_time && tally.ordered > 0) || row.seq <= last_seq_) [[unlikely]] {
      ++tally.late;
      late_.push_back({row.key, slot});
      return is_first;
    }
    last_seq_ = row.seq;
    tally.last_time = row.time;
    ++tally.ordered;
    if (ordered_.empty() || ordered_.back().second != slot) [[unlikely]]
      ordered_.emplace_back(slot, slot);
    ++ordered_.back().second;
    return is_first;
  }
  /// An event, or a row from history.
  void enter(Move move);
  void withdraw(Move move, const Row& row);
  /// Lists a book even if it has no moves, and has it go through the matcher.
  void touch(KeyId key);

  /// The books that have moves, and the moves of each. Valid until `clear`, which must come next.
  std::span<const KeyId> group(const DailyTable& daily, const Executor& executor);
  [[nodiscard]] bool has_moves(KeyId key) const { return tallies_[key].is_touched; }
  [[nodiscard]] BookMoves moves_of(KeyId key) const;
  /// With `keep_rows`, the memory of what was `entered` lasts as long as the queue.
  void clear(bool keep_rows);

 private:
  struct Tally {
    std::int64_t last_time;
    FifoTail::Totals totals;
    std::uint32_t ordered, late;
    /// Where its next row goes among the grouped, and so in the end where they stop.
    std::uint32_t next;
    std::uint32_t withdrawn : 30;
    bool is_touched : 1;
    bool needs_matcher : 1;
  };
  static_assert(sizeof(Tally) == 40);

  bool touch(KeyId key, Tally& tally) {
    if (tally.is_touched) [[likely]]
      return false;
    touched_.push_back(key);
    return tally.is_touched = true;
  }
  static void count(const Row& row, std::int64_t sign, Tally& tally) {
    if (!tally.totals.add(row, sign)) [[unlikely]]
      tally.needs_matcher = true;
  }
  void place_ordered(const DailyTable& daily, const Executor& executor);

  /// Runs of slots, each in order in its own book.
  std::vector<std::pair<Slot, Slot>> ordered_;
  std::vector<Move> late_;
  std::vector<Move> withdrawn_;
  Seq last_seq_ = 0;
  /// By key.
  Chunks<Tally> tallies_;
  std::vector<KeyId> touched_;
  TextArena memory_;
  TextArena::Mark before_;
  Slot* grouped_ = nullptr;
};

}  // namespace deltamatch
