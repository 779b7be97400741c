#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <vector>

#include "engine/daily/ledger.hpp"
#include "engine/delta/delta_table.hpp"
#include "engine/history/history.hpp"

namespace deltamatch {

/// Brings back into memory just the part of history that a batch needs. The rest of the engine then works as
/// if those rows had never left, so sealing a day changes no rule.
class Recall {
 public:
  Recall(History& history, Ledger& ledger, DeltaTable& delta);

  /// The trades that the batch's rows might repeat or edit.
  void for_deciding(Batch& batch);
  /// The rows of each book that a decided batch reaches back into.
  void for_matching(const Staged& batch);

  /// The books that events link to those that were queued or rewound, from before those events.
  void follow_links();

  void by_scope(KeyId scope);
  void by_name(std::string_view name);
  /// Opens the book from before `place`. The next matching matches it again.
  void rewind(KeyId key, Place place);
  void all_rows();
  void rows_of(std::size_t day);

  /// Opens the book from a saved state.
  void open_book(KeyId key, const SavedBook& saved);

  [[nodiscard]] const Horizon& horizon() const { return horizon_; }

 private:
  struct Holding {
    /// By day.
    std::vector<bool> in_memory;
    std::vector<Slot> trades;
  };

  /// Brings in the scope's trades of each day that is `wanted`. A later day that edits a trade has all its
  /// states, so whatever wants one day for a trade's sake wants those too.
  const Holding& recall_holding(KeyId scope, absl::FunctionRef<bool(std::size_t day)> wanted);
  void queue_recalled(KeyId key, KeyId scope, Slot state);
  void for_remarks(const Row& row);
  void for_resend(const Row& row, const Batch::Entry& entry);
  void take(std::span<const SavedRow> rows, std::vector<Slot>* trades);

  History& history_;
  Ledger& ledger_;
  DeltaTable& delta_;
  /// Of all the days.
  Coverage coverage_;
  Horizon horizon_;
  absl::flat_hash_map<KeyId, Holding> holdings_;
  /// Books that sent lots to one that was rewound.
  std::vector<DeltaTable::Reach> senders_;
};

}  // namespace deltamatch
