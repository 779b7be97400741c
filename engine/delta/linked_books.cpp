#include "engine/delta/linked_books.hpp"

#include "engine/delta/event_rules.hpp"
#include "engine/delta/row_order.hpp"

namespace deltamatch {

Crossings::const_iterator LinkedBooks::next_crossing(const MatchedBook& book) const {
  if (book.rows_matched() == book.rows().size()) return book.crossings.end();
  return book.crossings.lower_bound(rank_of(book.rows()[book.rows_matched()], daily_));
}

void LinkedBooks::schedule(KeyId key) {
  const MatchedBook& book = book_of_(key);
  if (const auto next = next_crossing(book); next != book.crossings.end())
    turns_.push({next->first, next->second->from == key ? Phase::kSend : Phase::kRoom, key});
}

void LinkedBooks::add(KeyId key, std::size_t changed) {
  MatchedBook& book = book_of_(key);
  book.match(daily_, changed, std::min(changed, book.rows_matched()), trace_);
  reached_.push_back(key);
  schedule(key);
}

void LinkedBooks::add_from(KeyId key, const RowRank& event) {
  const MatchedBook& book = book_of_(key);
  if (const std::size_t at = index_of(event, book.rows(), daily_); at < book.rows_matched()) add(key, at);
}

void LinkedBooks::take(const Turn& turn) {
  MatchedBook& book = book_of_(turn.book);
  const auto next = next_crossing(book);
  // The book has been taken back since this turn was planned, or has had it.
  if (next == book.crossings.end() || next->first != turn.event) return;
  Crossing& crossing = *next->second;
  const std::size_t at = index_of(turn.event, book.rows(), daily_);
  book.match(daily_, at, at, trace_);
  if (turn.phase == Phase::kRoom) {
    const Crossing::Room room = room_in(book.matcher(), daily_);
    if (std::exchange(crossing.room, room) != room) add_from(crossing.from, turn.event);
    return turns_.push({turn.event, Phase::kReceive, turn.book});
  }
  std::vector<Lot> sent;
  const OnEvent keep_sent = [&](const EventResult& result) { sent = result.sent; };
  trace_.on_event = &keep_sent;
  book.match(daily_, at, at + 1, trace_);
  trace_.on_event = nullptr;
  if (turn.phase == Phase::kSend && sent != crossing.lots) {
    crossing.lots = std::move(sent);
    add_from(crossing.to, turn.event);
  }
  schedule(turn.book);
}

std::vector<KeyId> LinkedBooks::cross_all() {
  while (!turns_.empty()) {
    const Turn turn = turns_.top();
    turns_.pop();
    take(turn);
  }
  std::ranges::sort(reached_);
  reached_.erase(std::unique(reached_.begin(), reached_.end()), reached_.end());
  return std::move(reached_);
}

}  // namespace deltamatch
