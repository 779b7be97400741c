#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/delta/matcher.hpp"

namespace deltamatch {

/// One (account, symbol, currency): its standing rows in order, its unmatched rows, and states saved along
/// the way, so that a change is matched again only from shortly before it.
class Book {
 public:
  /// Where a book starts whose earlier rows are not in memory.
  struct Opening {
    BookState state;
    /// The state covers the rows up to here.
    Place last;
    bool had_trades;
  };

  Book(Method method, LotPool& pool)
      : method_(method), pool_(pool), matcher_(Matcher::make(method, false, pool)) {}

  /// Takes rows in and out, in any order. A row may be in both lists. `withdrawn` is left sorted.
  void match(const DailyTable& daily, std::span<const Slot> entered, std::span<Slot> withdrawn, Trace& trace);

  /// A new book takes the state at once. Any other must be marked stale, and matched with the rows since.
  void open(const DailyTable& daily, Opening opening);
  void mark_stale() { stale_ = true; }
  [[nodiscard]] std::optional<Place> opened_at() const {
    return opening_ ? std::optional(opening_->last) : std::nullopt;
  }
  [[nodiscard]] Place last_place(const DailyTable& daily) const {
    return rows_.empty() ? Place() : daily[rows_.back()].place();
  }

  /// Matching a book that is not in cache is a chain of misses. Each step asks for what the one before leads
  /// to.
  static constexpr std::size_t kPrefetchSteps = 4;
  void prefetch_step(std::size_t step, const DailyTable& daily) const {
    if (step == 0) {
      prefetch(this);
      prefetch(&opening_);
    } else if (step == 1) {
      prefetch(matcher_.get());
      prefetch(reinterpret_cast<const char*>(matcher_.get()) + 64);
      if (!rows_.empty()) prefetch(&rows_.back());
    } else {
      matcher_->prefetch_lots(step == 2);
      if (step == 2 && !rows_.empty()) prefetch(&daily[rows_.back()]);
    }
  }

  /// Forgets the rows after `time`, for a look at the past.
  void cut(const DailyTable& daily, std::int64_t time);

  /// Matches every row again, trusting no saved state.
  void reload(const DailyTable& daily, Trace& trace) { rematch_from(0, daily, trace); }

  [[nodiscard]] BookState state(const DailyTable& daily) const { return matcher_->state(daily); }
  void append_lots(const DailyTable& daily, std::vector<Lot>& lots) const {
    matcher_->append_lots(daily, lots);
  }
  [[nodiscard]] std::size_t unmatched_count() const { return matcher_->size(); }
  [[nodiscard]] std::size_t unmatched_close_count() const { return matcher_->unmatched_closes(); }
  [[nodiscard]] std::size_t row_count() const { return rows_.size(); }
  /// Whether any trade stands, in memory or not; the book cannot know that itself.
  bool has_trades = false;

  /// For a loop over books that will come to `for_each_match` in one turn, or in two.
  void prefetch_rows(const DailyTable& daily) const { daily.look_at_first(rows_); }
  void prefetch_slots() const { prefetch(rows_.data()); }

  /// Matches are not kept: there is about one a row, and making them again is as quick as reading them.
  void for_each_match(const DailyTable& daily, const std::function<void(const Pairing&)>& visit) const;

 private:
  struct Saved {
    /// How many rows had been matched.
    std::size_t rows;
    BookState state;
  };

  [[nodiscard]] const BookState& opening_state() const;
  void index_by_name(const DailyTable& daily);
  [[nodiscard]] std::size_t first_changed(std::size_t matched, const DailyTable& daily,
                                          std::span<const Slot> withdrawn) const;
  void reorder_from(std::size_t first, const DailyTable& daily, std::span<Slot> withdrawn);
  void forget_from(std::size_t changed, const DailyTable& daily, Trace& trace);
  void rematch_from(std::size_t changed, const DailyTable& daily, Trace& trace);
  /// Returns how many rows are then matched, which is all of them if they are in order.
  std::size_t match_from(std::size_t first, const DailyTable& daily, Trace& trace);

  Method method_;
  bool by_name_ = false;
  bool stale_ = false;
  LotPool& pool_;
  std::unique_ptr<Matcher> matcher_;
  std::vector<Slot> rows_;
  std::vector<Saved> saved_;
  std::unique_ptr<Opening> opening_;
};

}  // namespace deltamatch
