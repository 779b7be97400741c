#pragma once

#include <absl/container/flat_hash_map.h>

#include "live/change_feed.hpp"
#include "live/hash_tree.hpp"

namespace deltamatch {

/// The hash tree of the unmatched rows or of the breaks, kept up from the changes. Any thread may call it.
class TableHashes {
 public:
  TableHashes(LiveWriter& live, ChangeFeed& changes, bool of_breaks);

  /// The latest version, and the sum of an account's rows then; of all rows if `account` is empty.
  std::pair<Seq, RowSum> latest_sum(const std::string& account);
  HashTree tree_at(Seq version);

 private:
  using TakeSum = absl::FunctionRef<void(Seq, std::string_view account, const RowSum&)>;

  /// Each row that comes, and the negative of each that goes.
  void hash_changes(Seq& reached, Seq last, TakeSum take);
  void add(Seq seq, std::string_view account, const RowSum& sum);
  void hash_all_rows();
  void catch_up();

  LiveWriter& live_;
  ChangeFeed& changes_;
  const bool of_breaks_;
  std::mutex mutex_;
  Seq version_ = 0;
  HashTree tree_;
  absl::flat_hash_map<std::string, RowSum> by_account_;
};

}  // namespace deltamatch
