#pragma once

#include "engine/delta/fifo_tail.hpp"
#include "engine/delta/matched_book.hpp"

namespace deltamatch {

/// One (account, symbol, currency), as those who read it see it. It is `matched`, or else takes the shortcut.
/// All zeros is a key that has no book.
struct Book {
  /// Its `DeltaTable` owns it.
  MatchedBook* matched;
  [[no_unique_address]] FifoTail tail;
  /// Whether a trade or a lot has ever been queued for it.
  bool exists;
  /// Whether any trade stands, in memory or not.
  bool has_trades;

  /// Whether the tables show it.
  [[nodiscard]] bool is_listed() const {
    return has_trades || (matched != nullptr && matched->matcher().events.is_reshaped);
  }
  [[nodiscard]] std::span<const Slot> rows() const {
    return matched != nullptr ? matched->rows() : tail.rows();
  }
  [[nodiscard]] std::size_t unmatched_count() const {
    return matched != nullptr ? matched->matcher().size() : tail.lots();
  }
  [[nodiscard]] std::size_t unmatched_close_count() const {
    return matched != nullptr ? matched->matcher().unmatched_closes() : 0;
  }
  [[nodiscard]] std::optional<Place> opened_at() const {
    return matched != nullptr && matched->opening() != nullptr ? std::optional(matched->opening()->last)
                                                               : std::nullopt;
  }

  /// Oldest first.
  void append_lots(const DailyTable& daily, std::vector<Lot>& lots) const {
    matched != nullptr ? matched->matcher().append_lots(daily, lots) : tail.append_lots(daily, lots);
  }
  [[nodiscard]] BookState state(const DailyTable& daily) const;

  /// Matches are not kept: there is about one a row, and making them again is as quick as reading them.
  void replay(const DailyTable& daily, Trace trace) const;
};

/// Matches a book's rows again, as far as it is asked to, and leaves the book as it is.
class BookReplay {
 public:
  /// All three must outlive it.
  BookReplay(const Book& book, const DailyTable& daily, LotPool& pool);

  void run_to(std::size_t end, Trace& trace);
  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] const Matcher& matcher() const { return *matcher_; }

 private:
  const Book& book_;
  const DailyTable& daily_;
  LotPool& pool_;
  std::unique_ptr<Matcher> matcher_;
  std::size_t position_ = 0;
};

}  // namespace deltamatch
