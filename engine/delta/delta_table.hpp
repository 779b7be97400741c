#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include <functional>
#include <memory>
#include <vector>

#include "engine/daily/ledger.hpp"
#include "engine/delta/book.hpp"
#include "engine/delta/move_queue.hpp"

namespace deltamatch {

/// Runs `task(0)` to `task(count - 1)`, in any order and on any threads, and returns when all are done.
/// The engine starts no thread of its own.
using Executor = std::function<void(std::size_t count, const std::function<void(std::size_t)>& task)>;

/// The unmatched rows of every book. Batches are queued and then matched, so a replay that nobody watches
/// can queue a whole file and match each book once, whatever order its rows came in.
class DeltaTable {
 public:
  DeltaTable(const Settings& settings, const Ledger& ledger);
  DeltaTable(const DeltaTable&) = delete;
  DeltaTable& operator=(const DeltaTable&) = delete;
  ~DeltaTable();

  void queue(const Staged& batch);
  void map_ahead(ColdMemory& cold) { moves_.map_ahead(cold); }
  /// Adds to `effects`, if given. Without an executor it runs in place.
  void match(const Executor& executor, Effects* effects);
  void reload(std::string_view account, Effects* effects);

  /// For books whose earlier rows are in history. After a second `open`, the rows since are queued, and
  /// `rematch` has the next matching start the book again.
  void open(KeyId key, Book::Opening opening);
  void queue_recalled(Move move) { moves_.enter(move); }
  void rematch(KeyId key);
  [[nodiscard]] std::optional<Place> opened_at(KeyId key) const {
    return book(key) != nullptr ? book(key)->opened_at() : std::nullopt;
  }
  void cut(KeyId key, std::int64_t time) { books_[key]->cut(daily_, time); }

  /// Null if no trade ever had this key.
  [[nodiscard]] const Book* book(KeyId key) const {
    return key < books_.size() ? books_[key].get() : nullptr;
  }
  [[nodiscard]] const Work& work() const { return work_; }

 private:
  /// Books in one shard share a pool, and so a thread.
  static constexpr std::size_t kShards = 64;
  /// The first keys, often the busiest, are spread out. Later ones go in runs, which keeps books that are
  /// restored in order near each other in memory.
  static std::size_t shard_of(KeyId key) { return (key < 4096 ? key : key / 64) % kShards; }

  void queue_action(Move action, bool entering);
  void queue_standing_actions(KeyId key);
  void cover_new_keys();
  Book& book_for(KeyId key);

  void prefetch_books_after(std::span<const BookMoves> all, std::size_t at) const;
  void match_in_shards(std::span<const BookMoves> all, const Executor& executor, Effects* effects);
  void match_book(const BookMoves& moves, Trace& trace);
  void add_work(const Work& more);

  const Settings& settings_;
  const DailyTable& daily_;
  const BookTerms& terms_;
  std::vector<std::unique_ptr<LotPool>> pools_;
  std::vector<std::unique_ptr<Book>> books_;
  /// By key: whether a trade has ever been queued for it.
  std::vector<bool> traded_;
  /// The splits and expiries that stand, by scope, for books that open later.
  absl::flat_hash_map<KeyId, absl::btree_set<Slot>> actions_;

  MoveQueue moves_;
  Work work_;
};

}  // namespace deltamatch
