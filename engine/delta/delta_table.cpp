#include "engine/delta/delta_table.hpp"

#include <deque>

#include "engine/delta/linked_books.hpp"
#include "engine/delta/lot_pool.hpp"
#include "engine/delta/row_order.hpp"

namespace deltamatch {

struct DeltaTable::Shard {
  LotPool pool;
  std::deque<MatchedBook> books;
};

DeltaTable::DeltaTable(const Settings& settings, Ledger& ledger)
    : settings_(settings), ledger_(ledger), daily_(ledger.daily) {}

DeltaTable::~DeltaTable() = default;

MatchedBook& DeltaTable::matched(KeyId key) {
  Book& book = books_[key];
  if (book.matched != nullptr) return *book.matched;
  std::unique_ptr<Shard>& shard = shards_[shard_of(key)];
  if (!shard) shard = std::make_unique<Shard>();
  book.matched = &shard->books.emplace_back(key, settings_.method_for(daily_.keys[key].account), shard->pool);
  // Its lots are those that the shortcut found, so there is nothing to tell, and it is no new work.
  Trace unheard;
  const std::span<const Slot> rows = std::exchange(book.tail, {}).rows();
  if (rows.empty()) return *book.matched;
  book.matched->rearrange(daily_, rows, rows.size(), {}, unheard);
  book.matched->match(daily_, 0, rows.size(), unheard);
  return *book.matched;
}

void DeltaTable::open(KeyId key, MatchedBook::Opening opening) {
  cover_new_keys();
  if (!books_[key].exists) start_book(key);
  matched(key).open(daily_, std::move(opening));
  books_[key].has_trades = ledger_.terms[key].trades > 0;
}

void DeltaTable::rematch(KeyId key) {
  matched(key).mark_stale();
  moves_.touch(key);
}

void DeltaTable::reload(std::string_view account) {
  for (KeyId key = 0; key < books_.size(); ++key) {
    if (books_[key].exists && daily_.keys[key].account == account) rematch(key);
  }
}

void DeltaTable::cut(KeyId key, std::int64_t time) {
  MatchedBook& book = matched(key);
  book.cut(daily_, time);
  books_[key].has_trades =
      (book.opening() != nullptr && book.opening()->had_trades) ||
      std::ranges::any_of(book.rows(), [&](Slot slot) { return daily_[slot].action == Action::kNew; });
}

void DeltaTable::match_book(KeyId key, Trace& trace) {
  Book& book = books_[key];
  const BookMoves moves = moves_.moves_of(key);
  const BookTerms::Terms& terms = ledger_.terms[key];
  book.has_trades = terms.trades > 0;
  // Whoever listens is about to send more, and wants to hear of each lot.
  if (book.matched == nullptr && book.tail.rows().empty() && moves.totals != nullptr &&
      terms.method == Method::kFifo && trace.effects == nullptr) {
    std::span<Slot> rows = moves.entered;
    if (moves.ordered < rows.size() || !moves.withdrawn.empty())
      rows = rows.first(put_in_order(rows, moves.ordered, moves.withdrawn, daily_).size);
    book.tail = FifoTail(rows, *moves.totals, daily_);
    ++trace.work.books;
    trace.work.rows += rows.size();
    if (!has_new_tails_.load(std::memory_order_relaxed)) has_new_tails_ = true;
    return;
  }
  MatchedBook& routine = matched(key);
  const std::size_t changed =
      routine.crossings.empty()
          ? routine.rearrange(daily_, moves.entered, moves.ordered, moves.withdrawn, trace)
          : routine.rows_matched();
  routine.match(daily_, changed, routine.rows().size(), trace);
}

void DeltaTable::match_linked(std::span<const KeyId> touched, Trace& trace) {
  const auto book_of = [this](KeyId key) -> MatchedBook& { return matched(key); };
  LinkedBooks linked(daily_, book_of, trace);
  for (const KeyId key : touched) {
    MatchedBook* const book = books_[key].matched;
    if (book == nullptr || book->crossings.empty()) continue;
    const BookMoves moves = moves_.moves_of(key);
    linked.add(key, book->rearrange(daily_, moves.entered, moves.ordered, moves.withdrawn, trace));
  }
  // The rest of a book that has moves is matched with all the others.
  for (const KeyId key : linked.cross_all()) {
    MatchedBook& book = matched(key);
    if (!moves_.has_moves(key)) book.match(daily_, book.rows_matched(), book.rows().size(), trace);
  }
}

void DeltaTable::match_in_place(std::span<const KeyId> touched, Trace& trace) {
  constexpr std::size_t kBooksPerStep = 8;
  constexpr std::size_t kSteps = MatchedBook::kPrefetchSteps;
  for (const KeyId key : touched) prefetch_book(key);
  for (std::size_t at = 0; at < touched.size(); ++at) {
    const std::size_t end =
        at % kBooksPerStep != 0 ? 0 : std::min(touched.size(), at + (kSteps + 1) * kBooksPerStep);
    for (std::size_t later = at + kBooksPerStep; later < end; ++later) {
      if (const MatchedBook* book = books_[touched[later]].matched)
        book->prefetch_step(kSteps - (later - at) / kBooksPerStep, daily_);
    }
    match_book(touched[at], trace);
  }
}

void DeltaTable::match(const Executor& executor, Effects* effects) {
  const std::span<const KeyId> touched = moves_.group(daily_, executor);
  Trace trace{.effects = effects};
  if (has_crossings_) match_linked(touched, trace);
  executor ? match_in_shards(touched, executor, effects) : match_in_place(touched, trace);
  add_work(trace.work);
  moves_.clear(has_new_tails_.exchange(false));
  reaches_.clear();
}

void DeltaTable::match_in_shards(std::span<const KeyId> touched, const Executor& executor, Effects* effects) {
  struct alignas(64) Task {
    std::vector<KeyId> books;
    Effects effects;
    Trace trace;
  };
  std::vector<Task> tasks(kShards);
  for (const KeyId key : touched) tasks[shard_of(key)].books.push_back(key);
  executor(kShards, [&](std::size_t index) {
    Task& task = tasks[index];
    const std::vector<KeyId>& books = task.books;
    if (effects != nullptr) task.trace.effects = &task.effects;
    for (std::size_t at = 0; at < books.size(); ++at) {
      if (at + 6 < books.size()) {
        moves_.prefetch_tally(books[at + 6]);
        ledger_.terms.prefetch(books[at + 6]);
        prefetch_book(books[at + 6]);
        prefetch(moves_.moves_of(books[at + 4]).withdrawn.data() - 1);
        // The shortcut starts from a book's last rows, and the matcher from its first.
        const BookMoves next = moves_.moves_of(books[at + 2]);
        if (next.totals != nullptr && ledger_.terms[next.key].method == Method::kFifo) {
          for (const Slot slot : next.entered.last(std::min(next.entered.size(), FifoTail::kRowsAhead)))
            daily_.prefetch_leg(slot);
        } else {
          daily_.look_at_first(next.entered);
          daily_.keys.prefetch(next.key);
        }
      }
      if (at + 1 < books.size()) {
        const BookMoves next = moves_.moves_of(books[at + 1]);
        if (next.totals == nullptr || ledger_.terms[next.key].method != Method::kFifo)
          daily_.look_into_first(next.entered);
      }
      match_book(books[at], task.trace);
    }
  });
  for (const Task& task : tasks) {
    add_work(task.trace.work);
    if (effects == nullptr) continue;
    std::ranges::copy(task.effects.lots, std::back_inserter(effects->lots));
    std::ranges::copy(task.effects.dates, std::back_inserter(effects->dates));
  }
}

void DeltaTable::add_work(const Work& more) {
  work_.books += more.books;
  work_.reloads += more.reloads;
  work_.rows += more.rows;
  work_.lots += more.lots;
}

}  // namespace deltamatch
