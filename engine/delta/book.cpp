#include "engine/delta/book.hpp"

#include "engine/delta/lot_pool.hpp"

namespace deltamatch {
namespace {

Total run_fifo(std::span<const Slot> rows, const DailyTable& daily, Trace& trace) {
  // A pool that is kept has its memory to hand, which counts when most books are a few rows.
  thread_local LotPool pool;
  const auto matcher = Matcher::make(Method::kFifo, false, pool);
  matcher->run(daily, rows, 0, rows.size(), trace);
  return matcher->realized;
}

}  // namespace

BookState Book::state(const DailyTable& daily) const {
  if (matched != nullptr) return matched->matcher().state(daily);
  BookState state;
  tail.append_lots(daily, state.lots);
  Trace unheard;
  const std::optional<Total> realized = tail.realized(state.lots);
  state.realized = realized ? *realized : run_fifo(tail.rows(), daily, unheard);
  return state;
}

void Book::replay(const DailyTable& daily, Trace trace) const {
  matched != nullptr ? matched->replay(daily, trace) : void(run_fifo(tail.rows(), daily, trace));
}

}  // namespace deltamatch
