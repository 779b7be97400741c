#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <map>

#include "reconcile/reconcile.hpp"

namespace deltamatch {

/// A store's breaks, kept up as either side changes. Only the groups that a change reaches are reconciled
/// again.
class LiveBreaks {
 public:
  explicit LiveBreaks(Rules rules) : rules_(std::move(rules)) {}

  /// Every standing trade of one side; or those that the batch just applied has touched.
  void take_all(const Core& core, bool theirs);
  void take_batch(const Core& core, bool theirs);
  /// It has no effect if one of its rows was edited after it.
  void resolve(const Resolution& resolution);

  /// Returns the breaks that differ, by `seq`.
  std::vector<BreakChange> update();
  [[nodiscard]] const std::map<Seq, Break>& breaks() const { return breaks_; }

 private:
  struct Entry {
    Fill fill;
    std::string text;
    Seq edited_at = 0;
    Seq resolution = 0;
    bool paired_by_id = false;
  };

  /// The rows that share a key, or an id and a symbol. Two that share a hash are merely reconciled together.
  struct Group {
    absl::flat_hash_set<Entry*> entries;
    std::vector<Seq> breaks;
  };

  /// Brokers send their statements at different hours, so one account's says nothing of another's trades.
  struct Account {
    /// How many of their rows each date has, and the latest such date at the last update.
    absl::btree_map<std::int64_t, std::size_t> statement_dates;
    std::optional<std::int64_t> latest_statement;
    /// The groups that a new date can change. Some may be gone.
    absl::flat_hash_set<std::uint64_t> key_groups, broken_id_groups;
  };

  Account& account_named(std::string_view name) {
    return accounts_[std::string(statement_account(rules_, name))];
  }
  void count_statement_row(const Fill& fill, bool is_present);
  void take_new_date(Account& account);
  void put(const Core& core, const Row& row, Seq edited_at, bool theirs);
  void remove(Seq seq);
  void file(Entry& entry, bool is_present);
  [[nodiscard]] std::uint64_t id_group(const Fill& fill) const;
  [[nodiscard]] std::uint64_t key_group(const Fill& fill) const;
  void reconcile_group(std::uint64_t hash, bool by_id, std::map<Seq, Break>& found,
                       std::vector<Seq>& dropped);

  const Rules rules_;
  absl::node_hash_map<Seq, Entry> entries_;
  std::map<std::array<std::string, 3>, BookKey> books_;
  absl::flat_hash_map<std::uint64_t, Group> id_groups_, key_groups_;
  absl::flat_hash_set<std::uint64_t> stale_ids_, stale_keys_;
  absl::flat_hash_map<Seq, std::vector<Seq>> resolutions_;
  absl::node_hash_map<std::string, Account> accounts_;
  absl::flat_hash_set<Account*> stated_;
  std::map<Seq, Break> breaks_;
};

/// Whether a store shows this break yet, given the latest statement date of its account. If so, it gives it
/// its age.
bool is_due(Break& found, std::optional<std::int64_t> latest_statement);

}  // namespace deltamatch
