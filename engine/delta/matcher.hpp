#pragma once

#include <memory>
#include <span>

#include "deltamatch/settings.hpp"
#include "engine/delta/trace.hpp"

namespace deltamatch {

class LotPool;

/// One book's lots, and the routine that closes them. A live trade, a replay, a reload and every event come
/// through it.
class Matcher {
 public:
  /// Only a matcher made `by_name` can take a trade that names its lot. `pool` must outlive it.
  static std::unique_ptr<Matcher> make(Method method, bool by_name, LotPool& pool);

  virtual ~Matcher() = default;

  /// Matches the trades in `rows` from `first` up to `end`. Returns where it stopped, which is early at an
  /// event, and at a trade that names a lot that it cannot look up.
  virtual std::size_t run(const DailyTable& daily, std::span<const Slot> rows, std::size_t first,
                          std::size_t end, Trace& trace) = 0;

  /// Takes back the last `rows` rows. False, with nothing changed, if it has not kept that many; it keeps
  /// none from before an event.
  virtual bool undo(std::size_t rows, Trace& trace) = 0;

  /// What is open on one side, counted up to `limit` if that is not 0.
  [[nodiscard]] virtual Decimal held(Side side, Decimal limit) const = 0;
  /// Closes lots of `side` against `leg`, by the method, until either runs out. A leg whose multiplier is 0
  /// takes each lot's.
  virtual void close(Side side, Lot& leg, Trace& trace) = 0;
  /// Takes out up to `quantity` of `side`, by the method or else the lots with this `id`. Only a lot that is
  /// taken whole keeps its `seq`: a piece's is 0.
  virtual void take(const DailyTable& daily, Side side, Decimal quantity, std::string_view id,
                    std::vector<Lot>& taken) = 0;

  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual std::size_t unmatched_closes() const = 0;
  /// Oldest first.
  virtual void append_lots(const DailyTable& daily, std::vector<Lot>& lots) const = 0;

  [[nodiscard]] BookState state(const DailyTable& daily) const {
    BookState state{{}, realized, events};
    state.lots.reserve(size());
    append_lots(daily, state.lots);
    return state;
  }
  void restore(const DailyTable& daily, const BookState& state) {
    realized = state.realized;
    events = state.events;
    replace_lots(daily, state.lots);
  }
  /// `lots` are oldest first. Under the average method, those of a side are pooled.
  virtual void replace_lots(const DailyTable& daily, std::span<const Lot> lots) = 0;

  /// Asks for the heads of its lists, or once those have come, for the lots that would close first.
  virtual void prefetch_lots(bool heads) const = 0;

  Total realized;
  EventMemory events;
};

}  // namespace deltamatch
