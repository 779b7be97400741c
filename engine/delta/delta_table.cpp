#include "engine/delta/delta_table.hpp"

#include "engine/delta/lot_pool.hpp"
#include "engine/invariant.hpp"

namespace deltamatch {

DeltaTable::DeltaTable(const Settings& settings, const Ledger& ledger)
    : settings_(settings), daily_(ledger.daily), terms_(ledger.terms), pools_(kShards) {}

DeltaTable::~DeltaTable() = default;

void DeltaTable::cover_new_keys() {
  books_.resize(daily_.keys.size());
  traded_.resize(books_.size());
  touched_at_.resize(books_.size());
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
  touch(key);
}

void DeltaTable::queue(const Staged& batch) {
  cover_new_keys();
  for (const Move& move : batch.entered) {
    if (!traded_[move.key]) [[unlikely]]
      queue_standing_actions(move.key);
    entered_.push_back(move);
  }
  for (const Move& move : batch.entered_actions) queue_action(move, true);
  for (const Move& move : batch.withdrawn) {
    if (daily_[move.slot].action == Action::kNew) {
      withdrawn_.push_back(move);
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
    for (const Slot action : found->second) entered_.push_back({key, action});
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
      entered_.push_back({key, action.slot});
    } else {
      withdrawn_.push_back({key, action.slot});
    }
  });
}

/// A counting sort by book, which keeps each book's moves in the order they came.
void DeltaTable::group_moves() {
  for (std::size_t i = 0; i < entered_.size(); ++i) ++touch(entered_[i].key).entered_end;
  for (const Move& move : withdrawn_) ++touch(move.key).withdrawn_end;
  invariant(entered_.size() + withdrawn_.size() <= ~std::uint32_t{0}, "fewer than 2^32 moves are queued");
  std::uint32_t next = 0;
  const auto allot = [&next](std::uint32_t& begin, std::uint32_t& end) {
    begin = std::exchange(next, next + end);
    end = begin;
  };
  for (Touched& touched : touched_) {
    prefetch(&books_[touched.key]);
    allot(touched.entered_begin, touched.entered_end);
    allot(touched.withdrawn_begin, touched.withdrawn_end);
  }
  grouped_.resize(next);
  for (std::size_t i = 0; i < entered_.size(); ++i) {
    constexpr std::size_t kAhead = 16;
    if (i + kAhead < entered_.size()) prefetch(grouped_.data() + touch(entered_[i + kAhead].key).entered_end);
    grouped_[touch(entered_[i].key).entered_end++] = entered_[i].slot;
  }
  for (const Move& move : withdrawn_) grouped_[touch(move.key).withdrawn_end++] = move.slot;
  entered_.truncate(0);
  withdrawn_.clear();
}

void DeltaTable::settle_book(const Touched& touched, Trace& trace) {
  Book& book = book_for(touched.key);
  book.has_trades = terms_[touched.key].trades > 0;
  book.settle(daily_, entered_by(touched),
              {grouped_.data() + touched.withdrawn_begin, grouped_.data() + touched.withdrawn_end}, trace);
}

void DeltaTable::prefetch_books_after(std::size_t at) const {
  constexpr std::size_t kBooksPerStep = 3;
  for (std::size_t step = Book::kPrefetchSteps; step > 0 && (at += kBooksPerStep) < touched_.size();) {
    --step;
    if (const Book* book = books_[touched_[at].key].get()) book->prefetch_step(step, daily_);
  }
}

void DeltaTable::settle(const Executor& executor, Effects* effects) {
  group_moves();
  if (executor) {
    struct alignas(64) Shard {
      std::vector<Touched> books;
      Effects effects;
      Trace trace;
    };
    std::vector<Shard> shards(kShards);
    for (const Touched& touched : touched_) shards[shard_of(touched.key)].books.push_back(touched);
    executor(kShards, [&](std::size_t index) {
      Shard& shard = shards[index];
      if (effects != nullptr) shard.trace.effects = &shard.effects;
      for (std::size_t at = 0; at < shard.books.size(); ++at) {
        if (at + 2 < shard.books.size()) prefetch(grouped_.data() + shard.books[at + 2].entered_begin);
        if (at + 1 < shard.books.size()) daily_.look_at_first(entered_by(shard.books[at + 1]));
        settle_book(shard.books[at], shard.trace);
      }
    });
    for (const Shard& shard : shards) {
      add_work(shard.trace.work);
      if (effects == nullptr) continue;
      std::ranges::copy(shard.effects.lots, std::back_inserter(effects->lots));
      std::ranges::copy(shard.effects.dates, std::back_inserter(effects->dates));
    }
  } else {
    Trace trace{.effects = effects, .work = {}};
    for (std::size_t at = 0; at < touched_.size(); ++at) {
      prefetch_books_after(at);
      settle_book(touched_[at], trace);
    }
    add_work(trace.work);
  }
  for (const Touched& touched : touched_) touched_at_[touched.key] = 0;
  touched_.clear();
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
