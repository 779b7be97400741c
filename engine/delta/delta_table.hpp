#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "engine/daily/ledger.hpp"
#include "engine/delta/book.hpp"
#include "engine/delta/move_queue.hpp"

namespace deltamatch {

/// The lots of every book. Batches are queued and then matched, so a replay that nobody watches can queue a
/// whole file and match each book once, whatever order its rows came in.
class DeltaTable {
 public:
  DeltaTable(const Settings& settings, Ledger& ledger);
  DeltaTable(const DeltaTable&) = delete;
  DeltaTable& operator=(const DeltaTable&) = delete;
  ~DeltaTable();

  void queue(const Staged& batch);
  void map_ahead(ColdMemory& cold) {
    moves_.map_ahead(cold);
    books_.map_ahead(cold);
  }
  /// Adds to `effects`, if given. Without an executor it runs in place.
  void match(const Executor& executor, Effects* effects);
  /// Has the next matching start each of the account's books again.
  void reload(std::string_view account);

  /// For books whose earlier rows are in history. After a second `open`, the rows since are queued, and
  /// `rematch` has the next matching start the book again.
  void open(KeyId key, MatchedBook::Opening opening);
  void queue_recalled(Move move);
  void rematch(KeyId key);
  /// A book whose rows from some place on are needed for an event that was queued.
  struct Reach {
    KeyId key;
    Place place;
    /// Set for an event that may repeat an earlier one of this date.
    std::optional<std::int64_t> whole_date{};
  };
  std::vector<Reach> take_reaches() { return std::exchange(reaches_, {}); }
  [[nodiscard]] std::optional<Place> opened_at(KeyId key) const {
    return book(key) != nullptr ? book(key)->opened_at() : std::nullopt;
  }
  void cut(KeyId key, std::int64_t time);

  /// Null if no trade or lot ever had this key.
  [[nodiscard]] const Book* book(KeyId key) const {
    return key < books_.size() && books_[key].exists ? &books_[key] : nullptr;
  }
  void prefetch_book(KeyId key) const { prefetch(&books_[key]); }
  /// Those in memory that stand.
  [[nodiscard]] std::vector<Slot> events() const;
  [[nodiscard]] const Work& work() const { return work_; }

 private:
  /// Books in one shard share a pool, and so a thread.
  struct Shard;
  static constexpr std::size_t kShards = 64;
  /// The first keys, often the busiest, are spread out. Later ones go in runs, which keeps books that are
  /// restored in order near each other in memory.
  static std::size_t shard_of(KeyId key) { return (key < 4096 ? key : key / 64) % kShards; }

  // What is queued: event_queue.cpp.
  void cover_new_keys();
  void start_book(KeyId key);
  void queue_event(Move event, bool entering);
  void queue_event_in(KeyId key, Slot event, bool entering);
  [[nodiscard]] bool is_stand_in_replaced(KeyId key, Slot event) const;

  /// A book that took the shortcut is matched here and now.
  MatchedBook& matched(KeyId key);
  void match_linked(std::span<const KeyId> touched, Trace& trace);
  void match_in_place(std::span<const KeyId> touched, Trace& trace);
  void match_in_shards(std::span<const KeyId> touched, const Executor& executor, Effects* effects);
  void match_book(KeyId key, Trace& trace);
  void add_work(const Work& more);

  const Settings& settings_;
  Ledger& ledger_;
  const DailyTable& daily_;
  std::array<std::unique_ptr<Shard>, kShards> shards_;
  Chunks<Book> books_;
  /// The events that stand, by scope, for books that open later. Those from history are apart, since history
  /// gives them to a book itself.
  absl::flat_hash_map<KeyId, absl::btree_set<Slot>> events_;
  absl::btree_set<Slot> recalled_events_;
  bool has_crossings_ = false;
  std::vector<Reach> reaches_;

  MoveQueue moves_;
  std::atomic<bool> has_new_tails_ = false;
  Work work_;
};

}  // namespace deltamatch
