#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/daily/book_keys.hpp"
#include "engine/rows/arena.hpp"
#include "engine/rows/attributes.hpp"
#include "engine/rows/row.hpp"
#include "values/invariant.hpp"

namespace deltamatch {

struct SavedRow;

/// The append-only table. A slot holds either a row as it was **received**, or the state of a trade after
/// an amendment, which shares the trade's `seq`. No slot is ever rewritten.
class DailyTable {
 public:
  /// Received rows whose `seq` and slot both count up by one.
  struct Run {
    Seq seq;
    Slot slot;
    std::uint32_t size;
  };

  struct Mark {
    Seq version = 0;
    std::size_t slots = 0;
    TextArena::Mark text;
    std::size_t attributes = 0;
  };

  [[nodiscard]] const Row& operator[](Slot slot) const { return rows_[slot]; }
  [[nodiscard]] TradeView view(Slot slot) const { return unpack(rows_[slot], keys[rows_[slot].key]); }
  /// A book's rows lie all over the table, so a loop that is at `rows[at]` asks for one well ahead.
  void look_ahead(std::span<const Slot> rows, std::size_t at) const {
    ask_ahead<2>(at, rows.size(), [&](std::size_t later) { prefetch(&rows_[rows[later]]); });
  }
  /// For the rows that such a loop starts with.
  void look_at_first(std::span<const Slot> rows) const {
    for (const Slot slot : rows.first(std::min(rows.size(), 2 * kBurst))) prefetch(&rows_[slot]);
  }
  [[nodiscard]] Seq version() const { return version_; }
  [[nodiscard]] std::size_t slots() const { return rows_.size(); }
  /// Of the rows in memory; it may overstate.
  [[nodiscard]] std::int64_t latest_time() const { return latest_time_; }

  /// Visits the rows received after version `after`, up to `last`, in order.
  template <class Visit>
  void for_each_received(Seq after, Seq last, Visit visit) const {
    for (auto run = run_ending_after(after); run != runs_.end() && run->seq <= last; ++run) {
      for (Seq seq = std::max(run->seq, after + 1); seq < run->seq + run->size && seq <= last; ++seq)
        visit(static_cast<Slot>(run->slot + (seq - run->seq)));
    }
  }
  /// Received rows that came back from history.
  [[nodiscard]] const absl::flat_hash_map<Seq, Slot>& recalled() const { return recalled_; }
  /// Where a received row is, if it is in memory.
  [[nodiscard]] std::optional<Slot> slot_of(Seq seq) const;

  /// Appends a copy of `row` under the next `seq`. A row that has no multiplier takes `multiplier`, if any.
  Slot receive(const Row& row, std::size_t tail_size, const Decimal* multiplier = nullptr);
  /// Appends `trade` under the `seq`, source and line of `origin`.
  Slot keep(const TradeView& trade, const Row& origin);

  /// Appends a row that has its `seq` already. `recall` also makes it known by that.
  Slot keep(const SavedRow& saved);
  Slot recall(const SavedRow& saved);
  /// The row with its key and source as this table numbers them.
  Row localized(const SavedRow& saved);
  /// For versions that are given to something other than a row.
  void skip_to(Seq version) { version_ = version; }

  void map_ahead(ColdMemory& cold) {
    rows_.map_ahead(cold);
    text_.map_ahead(cold);
  }

  [[nodiscard]] Mark mark() const { return {version_, rows_.size(), text_.mark(), attributes.size()}; }
  /// Drops rows that were staged and never applied.
  void truncate(const Mark& mark);

  BookKeys keys;
  NameTable attributes;
  NameTable sources;

 private:
  [[nodiscard]] Slot next_slot() const;
  [[nodiscard]] std::vector<Run>::const_iterator run_ending_after(Seq seq) const {
    return std::partition_point(runs_.begin(), runs_.end(),
                                [&](const Run& run) { return run.seq + run.size <= seq + 1; });
  }

  Chunks<Row> rows_;
  TextArena text_;
  std::vector<Run> runs_;
  absl::flat_hash_map<Seq, Slot> recalled_;
  KeyId last_key_ = 0;
  std::uint32_t last_source_ = 0;
  Seq version_ = 0;
  std::int64_t latest_time_ = Place().time;
};

inline Slot DailyTable::next_slot() const {
  invariant(rows_.size() < Slot{1} << 31, "memory holds fewer than 2^31 rows");
  return static_cast<Slot>(rows_.size());
}

inline Slot DailyTable::receive(const Row& row, std::size_t tail_size, const Decimal* multiplier) {
  const Slot slot = next_slot();
  Row& copy = rows_.push_back(row);
  char*& cursor = text_.room(sizeof(Decimal) + tail_size);
  char* out = cursor;
  copy.tail = out;
  copy.seq = ++version_;
  if (multiplier != nullptr && !row.has_multiplier) {
    copy.has_multiplier = true;
    if (*multiplier != 1) {
      copy.scaled = true;
      put_bytes(out, *multiplier);
    }
  }
  put_raw(out, {row.tail, tail_size});
  cursor = out;

  latest_time_ = std::max(latest_time_, row.time);
  if (runs_.empty() || runs_.back().slot + runs_.back().size != slot ||
      runs_.back().seq + runs_.back().size != version_) {
    runs_.push_back({version_, slot, 0});
  }
  ++runs_.back().size;
  return slot;
}

}  // namespace deltamatch
