#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>
#include <string_view>
#include <vector>

#include "engine/daily/daily_table.hpp"
#include "engine/daily/identifiers.hpp"
#include "engine/daily/undo_log.hpp"

namespace deltamatch {

/// Pending edits, filed by all that their trade must have, so that a trade looks at no edit but its own.
class WaitingEdits {
 public:
  WaitingEdits(const DailyTable& daily, UndoLog& undo) : daily_(daily), undo_(undo) {}

  [[nodiscard]] bool empty() const { return filed_.empty(); }

  /// False if none waits for the name with this hash.
  [[nodiscard]] bool may_wait_for(std::uint64_t name_hash) const {
    return !empty() && names_.contains(name_hash);
  }

  /// Whether any might ask more of its trade than a name.
  [[nodiscard]] bool any_has_demands() const { return masks_used_ > 1; }

  void add(Slot edit);
  /// For playing back a decision, which is never undone. Returns whether the edit was waiting.
  bool remove(Slot edit);

  /// Takes out the edits that wait for `name` and fit `state`, and appends them to `taken`.
  void take(std::string_view name, const TradeView& state, std::vector<Slot>& taken);

  /// The newest edit that waits for the same trade as `edit` would.
  [[nodiscard]] std::optional<Slot> newest_like(const TradeView& edit) const;

 private:
  void file(std::size_t place, Slot edit) { filed_[place].insert(edit); }
  void unfile(std::size_t place, Slot edit);

  const DailyTable& daily_;
  UndoLog& undo_;
  absl::flat_hash_map<std::size_t, absl::btree_set<Slot>> filed_;
  /// The hashes of all that have been waited for.
  absl::flat_hash_set<std::uint64_t> names_;
  /// A bit for each mask of required identifiers that has been filed under.
  unsigned masks_used_ = 0;
};

}  // namespace deltamatch
