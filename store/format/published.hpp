#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/queries.hpp"
#include "reconcile/breaks.hpp"
#include "store/format/row_codec.hpp"

namespace deltamatch {

/// An insert has no `before` and a delete no `after`.
using TakeChange = absl::FunctionRef<void(Seq seq, const TradeView* before, const TradeView* after)>;

/// What consumers are told of one batch. It borrows its bytes.
class Published {
 public:
  explicit Published(std::string_view encoded);

  /// Each in `seq` order.
  void for_each_change(TakeChange take) const;
  /// The same changes, far sooner, with only their `seq`.
  void for_each_seq(absl::FunctionRef<void(Seq)> take) const;
  void for_each_received(absl::FunctionRef<void(Seq, const TradeView&)> take) const;

  /// Of each break only its cells, `seq` and age.
  [[nodiscard]] std::vector<BreakChange> break_changes() const;

  std::string_view bytes;
  /// It leads from version `after` to `version`.
  Seq after = 0;
  Seq version = 0;
  std::int64_t time = 0;
  /// How many rows are then unmatched.
  std::uint64_t unmatched = 0;
  std::vector<std::int64_t> match_dates;

 private:
  friend class Publisher;
  Published() = default;

  template <class Codec>
  void layout(Codec& codec);

  /// The batch's own rows; the other Daily rows that its lots are of; and the lots.
  std::string_view received_, earlier_, lots_;
  std::string_view breaks_;
};

/// Turns what an engine does from now on into the bytes of `Published` batches.
class Publisher {
 public:
  explicit Publisher(Core& core);

  /// All since the last call. The engine has matched; it may be a new one, with the same rows.
  /// `journalled` spares it packing the rows received again, if they are one batch of the journal.
  std::string take(Core& core, std::int64_t time, std::string_view journalled = {});
  [[nodiscard]] Seq version() const { return version_; }
  [[nodiscard]] const UnmatchedCount& unmatched() const { return unmatched_; }

  /// For the next batch.
  std::vector<BreakChange> break_changes;

 private:
  Seq version_;
  UnmatchedCount unmatched_;
  RowEncoder rows_;
  Encoder received_, earlier_, lots_;
};

}  // namespace deltamatch
