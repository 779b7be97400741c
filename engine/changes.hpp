#pragma once

#include <absl/functional/function_ref.h>

#include <vector>

#include "deltamatch/tables.hpp"
#include "engine/daily/ledger.hpp"
#include "engine/delta/trace.hpp"

namespace deltamatch {

/// An insert has no `before` and a delete no `after`.
using TakeLots = absl::FunctionRef<void(Seq seq, const Lot* before, const Lot* after)>;

/// Collects what has happened since it was last cleared, and nets it. Changes come in `seq` order.
class ChangeLog {
 public:
  void note(const Staged& batch);

  void net_unmatched(const DailyTable& daily, TakeLots take) const;
  /// The trade dates, sorted, on which a closing leg's matches may differ.
  [[nodiscard]] std::vector<std::int64_t> match_dates() const;
  void clear();

  /// Both net differences. The log starts again.
  ChangeSet take(const DailyTable& daily, Seq version);

  Effects effects;

 private:
  std::vector<Slot> entered_;
  std::vector<Slot> withdrawn_;
};

}  // namespace deltamatch
