#pragma once

#include <absl/functional/function_ref.h>

#include <queue>

#include "engine/delta/matched_book.hpp"

namespace deltamatch {

/// Matches books that events link, all in time order, so that each row is matched once however the lots go
/// round. A book that has not changed is reloaded only if what crosses to it does.
class LinkedBooks {
 public:
  LinkedBooks(const DailyTable& daily, absl::FunctionRef<MatchedBook&(KeyId)> book_of, Trace& trace)
      : daily_(daily), book_of_(book_of), trace_(trace) {}

  /// The book is to be matched from its row `changed` on.
  void add(KeyId key, std::size_t changed);
  /// Returns the books that it came to, each once. Their rows after their last crossing are still to be
  /// matched.
  std::vector<KeyId> cross_all();

 private:
  /// The receiver says what it can take, the sender takes lots out, and the receiver takes them in.
  enum class Phase : std::uint8_t { kRoom, kSend, kReceive };

  struct Turn {
    RowRank event;
    Phase phase;
    KeyId book;
    friend auto operator<=>(const Turn&, const Turn&) = default;
  };

  [[nodiscard]] Crossings::const_iterator next_crossing(const MatchedBook& book) const;
  void schedule(KeyId key);
  void take(const Turn& turn);
  void add_from(KeyId key, const RowRank& event);

  const DailyTable& daily_;
  absl::FunctionRef<MatchedBook&(KeyId)> book_of_;
  Trace& trace_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  std::vector<KeyId> reached_;
};

}  // namespace deltamatch
