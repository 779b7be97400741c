#include "engine/delta/delta_table.hpp"

/// Which books each row reaches. A trade has one; an event has every book in its scope, and those that it
/// sends their lots to.
namespace deltamatch {
namespace {

/// Contracts are delivered even if none is held, so such an event needs a book to act in.
bool needs_stand_in(const Event& event) {
  const auto* exercise = std::get_if<Exercise>(&event);
  return exercise != nullptr && exercise->quantity != 0;
}

}  // namespace

void DeltaTable::cover_new_keys() {
  books_.resize(daily_.keys.size());
  moves_.cover(books_.size());
}

[[gnu::flatten]] void DeltaTable::queue(const Staged& batch) {
  cover_new_keys();
  const std::span<const Move> trades = batch.entered;
  for (std::size_t at = 0; at < trades.size(); ++at) {
    ask_ahead(at, trades.size(), [&](std::size_t later) { moves_.prefetch_tally(trades[later].key); });
    const auto [key, slot] = trades[at];
    if (moves_.enter_trade(daily_[slot], slot) && !books_[key].exists) [[unlikely]]
      start_book(key);
  }
  for (const Move& move : batch.entered_events) queue_event(move, true);
  for (const Move& move : batch.withdrawn) {
    const Row row = daily_[move.slot];
    row.action == Action::kNew ? moves_.withdraw(move, row) : queue_event(move, false);
  }
}

void DeltaTable::queue_recalled(Move move) {
  if (daily_[move.slot].action == Action::kNew) return moves_.enter(move);
  recalled_events_.insert(move.slot);
  queue_event_in(move.key, move.slot, true);
}

[[gnu::noinline]] void DeltaTable::start_book(KeyId key) {
  books_[key].exists = true;
  const KeyId holding = daily_.keys.holding(key);
  const KeyId all_accounts = daily_.keys.all_accounts(key);
  for (const KeyId scope : {holding, all_accounts}) {
    const auto found = events_.find(scope);
    if (found == events_.end()) continue;
    for (const Slot event : found->second) queue_event_in(key, event, true);
  }
  if (!ledger_.terms.has_events(holding)) return;
  daily_.keys.for_each_in(holding, [&](KeyId other) {
    if (other == key || !books_[other].exists || ledger_.terms.has_ever_traded(other)) return;
    // It may have stood in for this book, at any time.
    reaches_.insert(reaches_.end(), {{key, {}}, {other, {}}});
    for (const Slot event : events()) {
      if (daily_[event].key == other && is_stand_in_replaced(other, event))
        queue_event_in(other, event, false);
    }
  });
}

bool DeltaTable::is_stand_in_replaced(KeyId key, Slot slot) const {
  if (daily_[slot].key != key || ledger_.terms.has_ever_traded(key)) return false;
  const Event event = daily_.event(slot);
  bool has_other = false;
  daily_.keys.for_each_in(daily_.keys.holding(key), [&](KeyId other) {
    has_other =
        has_other || (other != key && book(other) != nullptr &&
                      acts_in_currency(event, daily_.keys[key].currency, daily_.keys[other].currency));
  });
  return has_other && needs_stand_in(event);
}

[[gnu::noinline]] void DeltaTable::queue_event(Move event, bool entering) {
  const KeyId scope = daily_.keys.holding(event.key);
  if (entering && !books_[event.key].exists && needs_stand_in(daily_.event(event.slot)) &&
      !is_stand_in_replaced(event.key, event.slot)) {
    start_book(event.key);
    reaches_.push_back({event.key, daily_.place(event.slot)});
  }
  std::vector<KeyId> books;
  daily_.keys.for_each_in(scope, [&](KeyId key) {
    if (books_[key].exists) books.push_back(key);
  });
  // A book that starts from here on finds it among these.
  entering ? void(events_[scope].insert(event.slot)) : void(events_[scope].erase(event.slot));
  recalled_events_.erase(event.slot);
  for (const KeyId key : books) queue_event_in(key, event.slot, entering);
}

void DeltaTable::queue_event_in(KeyId key, Slot slot, bool entering) {
  const Row row = daily_[slot];
  const Event event = daily_.event(slot);
  const BookKey own = daily_.keys[key];
  if (!acts_in_currency(event, daily_.keys[row.key].currency, own.currency)) return;
  if (entering && is_stand_in_replaced(key, slot)) return;
  const auto queue_in = [&](KeyId book) {
    entering ? moves_.enter({book, slot}) : moves_.withdraw({book, slot}, row);
  };
  queue_in(key);
  if (entering && (std::holds_alternative<Split>(event) || std::holds_alternative<Spinoff>(event)))
    reaches_.push_back({key, row.place(), row.date});
  const std::optional<BookKey> other = destination(event, own);
  if (!other) return;

  const KeyId to = ledger_.intern_destination(key, *other, event);
  cover_new_keys();
  const RowRank rank = rank_of(slot, daily_);
  if (entering && matched(key).crossings.contains(rank)) return;
  has_crossings_ = true;
  const auto crossing = std::make_shared<Crossing>(Crossing{key, to});
  for (const KeyId end : {key, to}) {
    entering ? void(matched(end).crossings[rank] = crossing) : void(matched(end).crossings.erase(rank));
    reaches_.push_back({end, rank.first});
  }
  queue_in(to);
  if (!books_[to].exists) start_book(to);
}

std::vector<Slot> DeltaTable::events() const {
  std::vector<Slot> all(recalled_events_.begin(), recalled_events_.end());
  for (const auto& [scope, standing] : events_) all.insert(all.end(), standing.begin(), standing.end());
  std::ranges::sort(all, {}, [&](Slot slot) { return rank_of(slot, daily_); });
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

}  // namespace deltamatch
