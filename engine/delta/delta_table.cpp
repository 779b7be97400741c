#include "engine/delta/delta_table.hpp"

#include "engine/delta/lot_pool.hpp"

namespace deltamatch {

DeltaTable::DeltaTable(const Settings& settings, const Ledger& ledger)
    : settings_(settings), daily_(ledger.daily), terms_(ledger.terms), pools_(kShards) {}

DeltaTable::~DeltaTable() = default;

void DeltaTable::cover_new_keys() {
  books_.resize(daily_.keys.size());
  traded_.resize(books_.size());
  moves_.cover(books_.size());
}

Book& DeltaTable::book_for(KeyId key) {
  std::unique_ptr<Book>& book = books_[key];
  if (!book) {
    std::unique_ptr<LotPool>& pool = pools_[shard_of(key)];
    if (!pool) pool = std::make_unique<LotPool>();
    book = std::make_unique<Book>(settings_.method_for(daily_.keys[key].account), *pool);
  }
  return *book;
}

void DeltaTable::open(KeyId key, Book::Opening opening) {
  cover_new_keys();
  if (!traded_[key]) queue_standing_actions(key);
  Book& book = book_for(key);
  book.open(daily_, std::move(opening));
  book.has_trades = terms_[key].trades > 0;
}

void DeltaTable::rematch(KeyId key) {
  books_[key]->mark_stale();
  moves_.touch(key);
}

void DeltaTable::queue(const Staged& batch) {
  cover_new_keys();
  for (const Move& move : batch.entered) {
    if (!traded_[move.key]) [[unlikely]]
      queue_standing_actions(move.key);
    moves_.enter(move);
  }
  for (const Move& move : batch.entered_actions) queue_action(move, true);
  for (const Move& move : batch.withdrawn) {
    if (daily_[move.slot].action == Action::kNew) {
      moves_.withdraw(move);
    } else {
      queue_action(move, false);
    }
  }
}

void DeltaTable::queue_standing_actions(KeyId key) {
  traded_[key] = true;
  for (const KeyId scope : {daily_.keys.holding(key), daily_.keys.all_accounts(key)}) {
    const auto found = actions_.find(scope);
    if (found == actions_.end()) continue;
    for (const Slot action : found->second) moves_.enter({key, action});
  }
}

void DeltaTable::queue_action(Move action, bool entering) {
  const KeyId scope = daily_.keys.holding(action.key);
  if (entering) {
    actions_[scope].insert(action.slot);
  } else {
    actions_[scope].erase(action.slot);
  }
  daily_.keys.for_each_in(scope, [&](KeyId key) {
    if (!traded_[key]) return;
    if (entering) {
      moves_.enter({key, action.slot});
    } else {
      moves_.withdraw({key, action.slot});
    }
  });
}

void DeltaTable::match_book(const BookMoves& moves, Trace& trace) {
  Book& book = book_for(moves.key);
  book.has_trades = terms_[moves.key].trades > 0;
  book.match(daily_, moves.entered, moves.withdrawn, trace);
}

void DeltaTable::prefetch_books_after(std::span<const BookMoves> all, std::size_t at) const {
  constexpr std::size_t kBooksPerStep = 8;
  if (at % kBooksPerStep != 0) return;
  const std::size_t end = std::min(all.size(), at + (Book::kPrefetchSteps + 1) * kBooksPerStep);
  for (std::size_t later = at + kBooksPerStep; later < end; ++later) {
    if (const Book* book = books_[all[later].key].get())
      book->prefetch_step(Book::kPrefetchSteps - (later - at) / kBooksPerStep, daily_);
  }
}

void DeltaTable::match(const Executor& executor, Effects* effects) {
  const std::span<const BookMoves> all = moves_.group();
  if (executor) {
    match_in_shards(all, executor, effects);
  } else {
    Trace trace{.effects = effects, .work = {}};
    for (const BookMoves& moves : all) prefetch(&books_[moves.key]);
    for (std::size_t at = 0; at < all.size(); ++at) {
      prefetch_books_after(all, at);
      match_book(all[at], trace);
    }
    add_work(trace.work);
  }
  moves_.clear();
}

void DeltaTable::match_in_shards(std::span<const BookMoves> all, const Executor& executor, Effects* effects) {
  struct alignas(64) Shard {
    std::vector<const BookMoves*> books;
    Effects effects;
    Trace trace;
  };
  std::vector<Shard> shards(kShards);
  for (const BookMoves& moves : all) shards[shard_of(moves.key)].books.push_back(&moves);
  executor(kShards, [&](std::size_t index) {
    Shard& shard = shards[index];
    const std::vector<const BookMoves*>& books = shard.books;
    if (effects != nullptr) shard.trace.effects = &shard.effects;
    for (std::size_t at = 0; at < books.size(); ++at) {
      if (at + 3 < books.size()) prefetch(books[at + 3]);
      if (at + 2 < books.size()) prefetch(books[at + 2]->entered.data());
      if (at + 1 < books.size()) {
        daily_.look_at_first(books[at + 1]->entered);
        daily_.keys.prefetch(books[at + 1]->key);
        terms_.prefetch(books[at + 1]->key);
      }
      match_book(*books[at], shard.trace);
    }
  });
  for (const Shard& shard : shards) {
    add_work(shard.trace.work);
    if (effects == nullptr) continue;
    std::ranges::copy(shard.effects.lots, std::back_inserter(effects->lots));
    std::ranges::copy(shard.effects.dates, std::back_inserter(effects->dates));
  }
}

void DeltaTable::reload(std::string_view account, Effects* effects) {
  Trace trace{.effects = effects, .work = {}};
  for (KeyId key = 0; key < books_.size(); ++key) {
    if (!books_[key] || daily_.keys[key].account != account) continue;
    ++trace.work.books;
    books_[key]->reload(daily_, trace);
  }
  add_work(trace.work);
}

void DeltaTable::add_work(const Work& more) {
  work_.books += more.books;
  work_.reloads += more.reloads;
  work_.rows += more.rows;
  work_.lots += more.lots;
}

}  // namespace deltamatch
