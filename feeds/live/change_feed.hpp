#pragma once

#include <absl/container/flat_hash_map.h>

#include "feeds/live/hash_tree.hpp"
#include "feeds/live/replicas.hpp"

namespace deltamatch {

/// What consumers read: the batches after any version that is kept, and the hash tree that they lead to. Any
/// thread may call it.
class ChangeFeed {
 public:
  ChangeFeed(LiveStore& store, Replicas& replicas);

  /// Shows `take` at least one of the batches from `after` towards `last`, which is later, and returns the
  /// version reached. Where none was published from there, one is worked out by time travel.
  Seq read(Seq after, Seq last, PublishedLog::Take take, bool with_breaks = false);

  /// The latest version, and the sum of an account's rows then; of all rows if `account` is empty.
  std::pair<Seq, RowSum> latest_sum(const std::string& account);
  HashTree tree_at(Seq version);

 private:
  using TakeSum = absl::FunctionRef<void(Seq, std::string_view account, const RowSum&)>;
  /// Each row that comes, and the negative of each that goes.
  void hash_changes(Seq& reached, Seq last, TakeSum take);
  void add(Seq seq, std::string_view account, const RowSum& sum);
  void catch_up();

  LiveStore& store_;
  Replicas& replicas_;

  std::mutex mutex_;
  Seq version_ = 0;
  HashTree tree_;
  absl::flat_hash_map<std::string, RowSum> by_account_;
};

}  // namespace deltamatch
