#include "engine/delta/book.hpp"

#include "engine/delta/lot_pool.hpp"

namespace deltamatch {
namespace {

Total run_again(const Book& book, const DailyTable& daily, Trace& trace) {
  // A pool that is kept has its memory to hand, which counts when most books are a few rows.
  thread_local LotPool pool;
  BookReplay replay(book, daily, pool);
  replay.run_to(book.rows().size(), trace);
  return replay.matcher().realized;
}

}  // namespace

BookState Book::state(const DailyTable& daily) const {
  if (matched != nullptr) return matched->matcher().state(daily);
  BookState state;
  tail.append_lots(daily, state.lots);
  Trace unheard;
  const std::optional<Total> realized = tail.realized(state.lots);
  state.realized = realized ? *realized : run_again(*this, daily, unheard);
  return state;
}

void Book::replay(const DailyTable& daily, Trace trace) const {
  run_again(*this, daily, trace);
}

BookReplay::BookReplay(const Book& book, const DailyTable& daily, LotPool& pool)
    : book_(book),
      daily_(daily),
      pool_(pool),
      matcher_(book.matched != nullptr ? book.matched->opening_matcher(daily, pool)
                                       : Matcher::make(Method::kFifo, false, pool)) {}

void BookReplay::run_to(std::size_t end, Trace& trace) {
  const std::size_t first = std::exchange(position_, end);
  if (book_.matched != nullptr) return book_.matched->replay(daily_, first, end, matcher_, pool_, trace);
  matcher_->run(daily_, book_.rows(), first, end, trace);
}

}  // namespace deltamatch
