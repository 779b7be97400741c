#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "engine/daily/undo_log.hpp"
#include "engine/rows/row.hpp"

namespace deltamatch {

/// What edits have made of each trade. A trade is known by the slot in which it was received, and one that
/// was never edited costs nothing here.
class Lineages {
 public:
  struct Standing {
    /// The trade's latest fields, which a cancel leaves as they were.
    Slot state;
    bool cancelled;
  };

  struct BoundEdit {
    Slot edit;
    /// The version from which it counts: later than its own `seq` if it had to wait.
    Seq since;
    /// The trade's fields after it.
    Slot state;
  };

  [[nodiscard]] Standing standing(Slot trade) const {
    const auto found = edited_.find(trade);
    return found == edited_.end() ? Standing{trade, false} : found->second.standing;
  }

  /// In the order applied. Valid until the next `bind`.
  [[nodiscard]] absl::Span<const BoundEdit> edits(Slot trade) const {
    const auto found = edited_.find(trade);
    return found == edited_.end() ? absl::Span<const BoundEdit>() : absl::MakeConstSpan(found->second.edits);
  }

  /// The trade that a bound edit belongs to; any other row is its own.
  [[nodiscard]] Slot trade_of(Slot row) const {
    const auto found = trades_.find(row);
    return found == trades_.end() ? row : found->second;
  }

  void bind(Slot trade, BoundEdit edit, Standing after, UndoLog& undo) {
    Lineage& lineage = edited_[trade];
    undo.record([this, trade, edit, before = lineage.standing] {
      trades_.erase(edit.edit);
      Lineage& undone = edited_.at(trade);
      undone.standing = before;
      undone.edits.pop_back();
      if (undone.edits.empty()) edited_.erase(trade);
    });
    lineage.standing = after;
    lineage.edits.push_back(edit);
    trades_.emplace(edit.edit, trade);
  }

 private:
  struct Lineage {
    Standing standing{};
    absl::InlinedVector<BoundEdit, 1> edits;
  };

  absl::flat_hash_map<Slot, Lineage> edited_;
  absl::flat_hash_map<Slot, Slot> trades_;
};

}  // namespace deltamatch
