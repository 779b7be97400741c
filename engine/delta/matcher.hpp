#pragma once

#include <memory>
#include <span>

#include "deltamatch/settings.hpp"
#include "engine/delta/lot.hpp"

namespace deltamatch {

class LotPool;

/// One book's unmatched rows, and the rules that change them. This is the only matcher: a live trade, a
/// replay and a reload all come through it.
class Matcher {
 public:
  /// Only a matcher made `by_name` can take a trade that names its lot. `pool` must outlive it.
  static std::unique_ptr<Matcher> make(Method method, bool by_name, LotPool& pool);

  virtual ~Matcher() = default;

  /// Matches `rows` from `first` up to `end`; those before `first` are matched already. Returns where it
  /// stopped, which is early at a row that is out of order or names a lot that it cannot look up.
  virtual std::size_t run(const DailyTable& daily, std::span<const Slot> rows, std::size_t first,
                          std::size_t end, Trace& trace) = 0;

  /// Takes back the last `rows` rows. False, with nothing changed, if it has not kept that many.
  virtual bool undo(std::size_t rows, Trace& trace) = 0;

  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual std::size_t unmatched_closes() const = 0;
  [[nodiscard]] virtual const Total& realized() const = 0;
  /// By time and `seq`.
  virtual void append_lots(const DailyTable& daily, std::vector<Lot>& lots) const = 0;

  [[nodiscard]] BookState state(const DailyTable& daily) const {
    BookState state{{}, realized()};
    state.lots.reserve(size());
    append_lots(daily, state.lots);
    return state;
  }
  virtual void restore(const DailyTable& daily, const BookState& state) = 0;

  /// Asks for the heads of its lists, or once those have come, for the lots that would close first.
  virtual void prefetch_lots(bool heads) const = 0;
};

/// Tells `trace` that all of `lots` have come or gone.
inline void record_all(const std::vector<Lot>& lots, bool added, Trace& trace) {
  for (const Lot& lot : lots) trace.record(lot, added);
}

}  // namespace deltamatch
