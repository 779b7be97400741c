#pragma once

#include <deque>
#include <iterator>

#include "engine/delta/trace.hpp"

namespace deltamatch {

/// What a book's latest rows did to its lists of lots, so that they can be taken back in time that does not
/// depend on how many lots there are. A lot that leaves keeps its node, so earlier steps still point to it.
template <class Lots>
class LotSteps {
 public:
  using LotAt = typename Lots::iterator;

  /// What else of the book a row can change.
  struct Before {
    Total realized;
    std::size_t closes;
    std::uint32_t age;
  };

  [[nodiscard]] std::size_t rows() const { return rows_.size(); }

  /// Forgets all but `kept` rows.
  void begin_row(const Before& before, std::size_t kept) {
    for (; rows_.size() > kept; rows_.pop_front()) {
      for (std::size_t left = rows_.front().steps; left > 0; --left) steps_.pop_front();
    }
    rows_.push_back({before});
  }

  [[gnu::noinline]] LotAt insert(Lots& lots, LotAt next, const Lot& lot) {
    const LotAt at = lots.insert(next, lot).first;
    note({&lots, &*at, {}});
    return at;
  }

  /// Returns the lot after it.
  [[gnu::noinline]] LotAt erase(Lots& lots, LotAt lot) {
    const LotAt next = std::next(lot);
    note({&lots, next == lots.end() ? nullptr : &*next, lots.extract(lot)});
    return next;
  }

  Before undo_row(Trace& trace) {
    const RowSteps row = rows_.back();
    rows_.pop_back();
    for (std::size_t left = row.steps; left > 0; --left, steps_.pop_back()) {
      auto& [lots, lot, erased] = steps_.back();
      const LotAt at = lot == nullptr ? lots->end() : lots->iterator_to(*lot);
      ++trace.work.lots;
      if (erased) {
        trace.record(*lots->insert(at, std::move(erased)).position, true);
      } else {
        trace.record(*at, false);
        lots->erase(at);
      }
    }
    return row.before;
  }

 private:
  struct Step {
    Lots* lots;
    /// The lot that came, or the one after that which left.
    const Lot* lot;
    typename Lots::node_type erased;
  };
  struct RowSteps {
    Before before;
    std::size_t steps = 0;
  };

  void note(Step step) {
    steps_.push_back(std::move(step));
    ++rows_.back().steps;
  }

  std::deque<RowSteps> rows_;
  std::deque<Step> steps_;
};

}  // namespace deltamatch
