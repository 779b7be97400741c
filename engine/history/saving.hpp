#pragma once

#include <absl/functional/function_ref.h>

#include <deque>
#include <span>
#include <vector>

#include "engine/core.hpp"
#include "engine/history/coverage.hpp"
#include "engine/history/saved.hpp"

/// Takes saved values out of an engine.
namespace deltamatch {

/// What a journal must hold of a prepared batch, which began after version `before`, in the order to play it.
void save_batch(const Core& core, Seq before, absl::FunctionRef<void(const SavedRow&)> take);

/// Each key that has anything to keep, in order. The engine has matched.
void save_books(const Core& core, absl::FunctionRef<void(const SavedBook&)> take);

std::vector<SavedRow> save_pending(const Core& core);

/// In place, since it runs for every row of a load.
void save_row(const DailyTable& daily, Slot slot, SavedRow& saved);

/// The trade that would have opened the lot where it is now. If that is no Daily row, it borrows from
/// `tails`.
void save_lot_row(const DailyTable& daily, const Lot& lot, SavedRow& saved, std::deque<std::string>& tails);

/// The trades booked or edited after a version, and the edits that found none, by holding.
class Day {
 public:
  Day(const Core& core, Seq after);

  /// A trade comes under each holding that it has been in, and an event also under that which it sends lots
  /// to.
  void save(absl::FunctionRef<void(const BookKey& holding, std::span<const SavedRow> lineage)> take) const;

  /// Over every state of those trades.
  Coverage coverage;
  /// The earliest time at which the day changed any book.
  std::int64_t earliest = std::numeric_limits<std::int64_t>::max();

 private:
  void file(Slot first, Seq after);

  const Core& core_;
  /// (holding, first row).
  std::vector<std::pair<KeyId, Slot>> filed_;
  std::vector<std::pair<BookKey, Slot>> sent_to_;
};

}  // namespace deltamatch
