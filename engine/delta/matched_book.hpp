#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/delta/crossing.hpp"
#include "engine/delta/matcher.hpp"

namespace deltamatch {

/// A book that goes through the matcher: its standing rows in order, its lots, and states saved along the
/// way, so that a change is matched again only from shortly before it.
class MatchedBook {
 public:
  /// Where a book starts whose earlier rows are not in memory.
  struct Opening {
    BookState state;
    /// The state covers the rows up to here.
    Place last;
    bool had_trades;
  };

  MatchedBook(KeyId key, Method method, LotPool& pool)
      : key_(key), method_(method), pool_(pool), matcher_(Matcher::make(method, false, pool)) {}

  /// Takes rows in and out; a row may be in both lists. The first `ordered` of `entered` are in order.
  /// Returns how many of the book's rows need not be matched again.
  std::size_t rearrange(const DailyTable& daily, std::span<const Slot> entered, std::size_t ordered,
                        std::span<const Slot> withdrawn, Trace& trace);
  /// Takes back the rows from `changed` on, if they were matched, and matches up to `end`.
  void match(const DailyTable& daily, std::size_t changed, std::size_t end, Trace& trace);

  /// A new book takes the state at once. Any other must be marked stale, and matched with the rows since.
  void open(const DailyTable& daily, Opening opening);
  /// It is next matched from its opening, trusting no saved state.
  void mark_stale() { stale_ = true; }
  [[nodiscard]] const Opening* opening() const { return opening_.get(); }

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
      prefetch(reinterpret_cast<const char*>(matcher_.get()) + 128);
      if (!rows_.empty()) prefetch(&rows_.back());
    } else {
      matcher_->prefetch_lots(step == 2);
      if (step == 2 && !rows_.empty()) daily.prefetch_leg(rows_.back());
    }
  }

  /// Forgets the rows after `time`, for a look at the past.
  void cut(const DailyTable& daily, std::int64_t time);

  [[nodiscard]] std::span<const Slot> rows() const { return rows_; }
  /// All of them, except while linked books are being matched.
  [[nodiscard]] std::size_t rows_matched() const { return matched_; }
  [[nodiscard]] const Matcher& matcher() const { return *matcher_; }

  /// For matching its rows again apart from it: a matcher as it was before them, and a step of that matcher.
  [[nodiscard]] std::unique_ptr<Matcher> opening_matcher(const DailyTable& daily, LotPool& pool) const;
  void replay(const DailyTable& daily, std::size_t first, std::size_t end, std::unique_ptr<Matcher>& matcher,
              LotPool& pool, Trace& trace) const;

  /// Empty unless events link it to other books.
  Crossings crossings;

 private:
  struct Saved {
    /// How many rows had been matched.
    std::size_t rows;
    BookState state;
  };

  [[nodiscard]] const BookState& opening_state() const;
  void forget_from(std::size_t changed, const DailyTable& daily, Trace& trace);
  void rematch(const DailyTable& daily, std::size_t changed, std::size_t end, Trace& trace);
  void advance(const DailyTable& daily, std::size_t end, Trace& trace);
  /// Deals with the row at which the matcher stopped, and says how many rows that took.
  std::size_t pass_stop(const DailyTable& daily, std::size_t at, std::unique_ptr<Matcher>& matcher,
                        LotPool& pool, Trace& trace) const;

  KeyId key_;
  Method method_;
  bool stale_ = false;
  LotPool& pool_;
  std::unique_ptr<Matcher> matcher_;
  std::vector<Slot> rows_;
  std::size_t matched_ = 0;
  std::vector<Saved> saved_;
  std::unique_ptr<Opening> opening_;
};

}  // namespace deltamatch
