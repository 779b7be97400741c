#pragma once

#include <string_view>
#include <vector>

#include "deltamatch/settings.hpp"
#include "engine/daily/book_terms.hpp"
#include "engine/daily/daily_table.hpp"
#include "engine/daily/id_index.hpp"
#include "engine/daily/lineages.hpp"
#include "engine/daily/waiting_edits.hpp"

namespace deltamatch {

/// A state of a trade that joins or leaves a book.
struct Move {
  KeyId key;
  Slot slot;
};

/// The fate of an edit.
struct Binding {
  Slot edit;
  /// Nothing if the edit could not apply.
  std::optional<Slot> trade;
  Seq since;
};

/// What a prepared batch will do to the Delta Table.
struct Staged {
  std::vector<Move> entered;
  /// These reach every book in their scope.
  std::vector<Move> entered_events;
  std::vector<Move> withdrawn;
  std::vector<Slot> edits;
  std::vector<Binding> bindings;
};

/// Which rows an engine refuses, besides those that are wrong in themselves.
struct AdmissionPolicy {
  /// Rows up to here have been forgotten, so none can be told from a resend, or matched.
  Horizon floor;
  /// Whether a column that the table does not have is refused.
  bool strict = false;
  /// Set if this is one partition of several, to tell which accounts are its own.
  const AccountTest* has_account = nullptr;
};

/// The Daily Table with all that is kept in step with it. It records decisions and makes none, so that a
/// recorded decision can be played back through it unchanged.
///
/// A batch's rows are staged past the version that readers see. That costs one copy of each row, where a
/// scratch table would cost two; the undo log is what makes a refused batch leave no trace.
class Ledger {
 public:
  explicit Ledger(const Settings& settings)
      : ids(daily, lineages, undo_), waiting(daily, undo_), terms(settings, daily, undo_) {}
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;

  /// Starts a batch. Only a `revocable` one can be discarded.
  void begin(bool revocable);
  void discard();
  /// Makes the batch final. The result is valid until the next `begin`.
  const Staged& commit();

  /// Appends a trade or an event. `novelty` is what `ids` has just said of its id.
  Slot add_trade(const Row& row, const Batch::Entry& entry, IdIndex::Novelty novelty,
                 const Decimal* multiplier);
  /// The same for a trade with no alias that plainly fits `its_terms`, except that the caller adds its new
  /// `id`.
  DailyTable::Received add_plain_trade(const Row& row, std::size_t tail_size, std::string_view id,
                                       BookTerms::Terms& its_terms) {
    terms.enter_plain(row, its_terms);
    const auto received = daily.receive(row, tail_size, id, &its_terms.multiplier);
    staged_.entered.push_back({row.key, received.slot});
    return received;
  }
  Slot add_edit(const Row& row, std::size_t tail_size);
  void bind(Slot edit, Slot trade, Seq since);
  void drop(Slot edit, Seq since);

  /// The number of the book that `event` sends the lots of `from` to.
  KeyId intern_destination(KeyId from, const BookKey& to, const Event& event);

  /// Takes a recorded row or decision as the next step of the batch.
  void play(const SavedRow& saved, std::uint64_t id_hash);

  /// These two put back what history holds, outside any batch. The books' terms count it already.
  Slot recall(const SavedRow& saved);
  /// Returns the trade's state after the edit.
  Slot extend_lineage(Slot edit, Slot trade, Seq since);

  [[nodiscard]] const Staged& staged() const { return staged_; }
  /// The version at which a waiting edit was found unable to apply; else 0.
  [[nodiscard]] Seq dropped_since(Slot edit) const {
    const auto found = dropped_.find(edit);
    return found == dropped_.end() ? 0 : found->second;
  }
  /// The refusal of a row that reaches into what has been forgotten.
  [[nodiscard]] Fault forgotten(const Row& row) const;

  /// Whether an edit with an id of its own, and all the same fields, was received before.
  [[nodiscard]] bool has_edit(const TradeView& edit) const;

  /// Visits each name that the row in `slot` gives its trade.
  template <class Visit>
  void for_each_own_name(Slot slot, Visit visit) const {
    const TradeView row = daily.view(slot);
    if (row.action == Action::kCancel || (row.action == Action::kAmend && !row.has_own_id())) return;
    visit(row.id);
    if (!row.alias.empty()) visit(row.alias);
  }

  template <class Visit>
  void for_each_name(Slot trade, Visit visit) const {
    for_each_own_name(trade, visit);
    for (const auto& bound : lineages.edits(trade)) for_each_own_name(bound.edit, visit);
  }

 private:
  UndoLog undo_;

 public:
  DailyTable daily;
  Lineages lineages;
  IdIndex ids;
  WaitingEdits waiting;
  BookTerms terms;
  AdmissionPolicy policy;

 private:
  void enter(const Row& row, Slot state);
  void add_names(Slot carrier);
  void index_edit(Slot edit);
  void refresh_names(Slot trade, Slot before, Slot after);

  HashIndex named_edits_;
  absl::flat_hash_map<Slot, Seq> dropped_;
  DailyTable::Mark start_;
  Staged staged_;
};

/// Equality as a user means it: the order of attributes and the way a date was arrived at do not count.
bool same_fields(TradeView left, TradeView right);

/// Whether an amendment changed anything by which edits choose their trade.
bool identifiers_differ(const TradeView& before, const TradeView& after);

}  // namespace deltamatch
