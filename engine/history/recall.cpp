#include "engine/history/recall.hpp"

#include <absl/container/btree_map.h>

#include "engine/rows/remarks.hpp"

namespace deltamatch {
namespace {

/// A session may start on the Friday before its date.
constexpr std::int64_t kLongestSession = std::chrono::nanoseconds(std::chrono::days(4)).count();
constexpr std::int64_t kEarliest = Place().time + kLongestSession;

}  // namespace

Recall::Recall(History& history, Ledger& ledger, DeltaTable& delta)
    : history_(history), ledger_(ledger), delta_(delta) {
  for (std::size_t day = 0; day < history.days(); ++day) coverage_.include(history.coverage(day));
  horizon_ = coverage_.horizon();
}

void Recall::take(std::span<const SavedRow> rows, std::vector<Slot>* trades) {
  Slot trade = 0;
  for (const SavedRow& saved : rows) {
    const Slot slot = ledger_.recall(saved);
    if (!is_edit(saved.row.action)) {
      trade = slot;
      if (trades != nullptr) trades->push_back(trade);
    } else if (saved.trade != 0 && ledger_.lineages.trade_of(slot) == slot) {
      ledger_.extend_lineage(slot, trade, saved.since);
    }
  }
}

void Recall::by_name(std::string_view name) {
  for (std::size_t day = 0; day < history_.days(); ++day) {
    history_.named(day, name, [&](std::span<const SavedRow> rows) { take(rows, nullptr); });
  }
}

void Recall::by_scope(KeyId scope) {
  recall_holding(scope, [](std::size_t /*day*/) { return true; });
}

void Recall::all_rows() {
  for (std::size_t day = 0; day < history_.days(); ++day) rows_of(day);
}

void Recall::rows_of(std::size_t day) {
  history_.all(day, [&](std::span<const SavedRow> rows) { take(rows, nullptr); });
}

const Recall::Holding& Recall::recall_holding(KeyId scope, absl::FunctionRef<bool(std::size_t day)> wanted) {
  Holding& holding = holdings_[scope];
  holding.in_memory.resize(history_.days());
  for (std::size_t day = 0; day < history_.days(); ++day) {
    if (holding.in_memory[day] || !wanted(day)) continue;
    history_.held(day, ledger_.daily.keys[scope],
                  [&](std::span<const SavedRow> rows) { take(rows, &holding.trades); });
    holding.in_memory[day] = true;
  }
  return holding;
}

/// One resend is usually the first of a file, so its whole holding comes back in one read.
void Recall::for_resend(const Row& row, const Batch::Entry& entry) {
  const char* packed = entry.packed_key.data();
  const BookKey given = take_key(packed);
  BookKeys& keys = ledger_.daily.keys;
  recall_holding(keys.intern({given.account, keys.spelling_of(given.account, given.symbol), ""}),
                 [&](std::size_t day) {
                   return history_.coverage(day).reaches(row) && history_.may_name(day, row.id());
                 });
}

void Recall::for_remarks(const Row& row) {
  const TradeView fields = unpack(row, {});
  const Remarks remarks = Remarks::unpack(fields.remarks);
  if (remarks.may_open_lot) by_name(fields.lot);
  if (remarks.earlier != EarlierReading() &&
      (coverage_.reaches(row) || remarks.earlier.time || is_edit(row.action)))
    by_name(remarks.earlier.of(fields).id);
}

void Recall::for_deciding(Batch& batch) {
  if (history_.days() == 0) return;
  const auto rows = batch.rows();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    if (batch.has_remarks && row.extended) for_remarks(row);
    if (row.action == Action::kNew && row.extended && unpack(row, {}).correction)
      by_name(unpack(row, {}).target());
    if (is_edit(row.action) || (row.extended && unpack(row, {}).whole_row)) {
      const TradeView fields = unpack(row, {});
      by_name(is_edit(row.action) ? fields.target() : fields.id);
      if (fields.has_own_id()) by_name(fields.id);
    } else if (coverage_.reaches(row)) {
      for_resend(row, batch.entries()[i]);
      // An older reader booked a delivery as two rows, of which one is in the underlying's holding.
      if (is_delivery(row.action)) by_name(row.id());
      if (const std::string_view alias = row.extended ? unpack(row, {}).alias : ""; !alias.empty())
        by_name(alias);
    }
  }
}

void Recall::for_matching(const Staged& batch) {
  absl::btree_map<KeyId, Place> earliest;
  const auto reach = [&](KeyId key, Place place) {
    if (delta_.opened_at(key).value_or(place) < place) return;
    Place& known = earliest.try_emplace(key, place).first->second;
    known = std::min(known, place);
  };
  for (const auto* moves : {&batch.entered, &batch.entered_events, &batch.withdrawn}) {
    for (const Move& move : *moves) {
      const Row& row = ledger_.daily[move.slot];
      if (row.time > horizon_.time) continue;
      if (row.action == Action::kNew) {
        reach(move.key, row.place());
        continue;
      }
      // A book that did not open from a saved state has no trade this early for the action to act on.
      ledger_.daily.keys.for_each_in(ledger_.daily.keys.holding(move.key), [&](KeyId key) {
        if (delta_.opened_at(key)) reach(key, row.place());
      });
    }
  }
  for (const auto& [key, place] : earliest) rewind(key, place);
}

void Recall::open_book(KeyId key, const SavedBook& saved) {
  BookState state = saved.state;
  for (std::size_t i = 0; i < state.lots.size(); ++i) state.lots[i].slot = ledger_.daily.keep(saved.rows[i]);
  ledger_.terms.cover_new_keys();
  delta_.open(key, {std::move(state), saved.last, saved.terms.trades > 0});
}

void Recall::rewind(KeyId key, Place place) {
  const Place opened = delta_.opened_at(key).value_or(horizon_.end());
  if (opened < place || opened <= history_.floor().end()) return;
  const BookKeys& keys = ledger_.daily.keys;
  const std::array scopes{keys.holding(key), keys.all_accounts(key)};
  // History has nothing for a book that was never saved, unless an event reaches it.
  if (!delta_.opened_at(key) &&
      std::ranges::none_of(scopes, [&](KeyId scope) { return ledger_.terms.has_events(scope); })) {
    SavedBook empty;
    empty.last = std::max(place.just_before(), history_.floor().end());
    return open_book(key, empty);
  }
  Place last;
  history_.book_before(keys[key], place, [&](const SavedBook& saved) {
    open_book(key, saved);
    last = saved.last;
  });
  const auto has_later_rows = [&](std::size_t day) {
    return history_.coverage(day).horizon().time >= last.time;
  };
  for (const KeyId scope : scopes) {
    for (const Slot trade : recall_holding(scope, has_later_rows).trades) {
      const auto [state, cancelled] = ledger_.lineages.standing(trade);
      if (!cancelled && last < ledger_.daily.place(state)) queue_recalled(key, scope, state);
    }
  }
  delta_.rematch(key);
}

void Recall::queue_recalled(KeyId key, KeyId scope, Slot state) {
  BookKeys& keys = ledger_.daily.keys;
  const Row row = ledger_.daily[state];
  if (row.action == Action::kNew ? row.key == key : keys.holding(row.key) == scope)
    return delta_.queue_recalled({key, state});
  if (row.action == Action::kNew) return;
  // The sender queues the event in both books.
  const BookKey own = keys[key];
  const BookKey named = keys[row.key];
  const BookKey sender{named.account.empty() ? own.account : named.account, named.symbol, own.currency};
  if (destination(ledger_.daily.event(state), sender) != own) return;
  const KeyId from = keys.intern(sender);
  ledger_.terms.cover_new_keys();
  if (delta_.book(from) != nullptr) senders_.push_back({from, row.place()});
}

void Recall::follow_links() {
  for (;;) {
    std::vector<DeltaTable::Reach> reaches = delta_.take_reaches();
    reaches.insert(reaches.end(), senders_.begin(), senders_.end());
    senders_.clear();
    if (reaches.empty()) return;
    // Neither a book that is new nor one that format 1 saved knows which events of a sealed date it has had.
    for (DeltaTable::Reach& reach : reaches) {
      if (reach.whole_date && *reach.whole_date <= horizon_.date)
        reach.place = {std::max(reach.place.time, kEarliest) - kLongestSession, 0};
    }
    std::ranges::sort(reaches, {}, &DeltaTable::Reach::place);
    for (const DeltaTable::Reach& reach : reaches) {
      if (!reach.whole_date || *reach.whole_date <= horizon_.date) rewind(reach.key, reach.place);
    }
  }
}

}  // namespace deltamatch
