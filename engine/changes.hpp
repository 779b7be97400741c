#pragma once

#include <vector>

#include "deltamatch/tables.hpp"
#include "engine/daily/ledger.hpp"
#include "engine/delta/lot.hpp"

namespace deltamatch {

/// Collects what happened since subscribers last heard, and nets it.
class ChangeLog {
 public:
  void note(const Staged& batch);
  [[nodiscard]] std::vector<LotEvent>* lot_events() { return &lots_; }

  /// The net difference. The log starts again.
  ChangeSet take(const DailyTable& daily, Seq version);

 private:
  std::vector<Slot> entered_;
  std::vector<Slot> withdrawn_;
  std::vector<LotEvent> lots_;
};

}  // namespace deltamatch
