#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/daily/book_keys.hpp"
#include "engine/daily/columns.hpp"
#include "engine/rows/attributes.hpp"
#include "engine/rows/event.hpp"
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

  [[nodiscard, gnu::always_inline]] Row operator[](Slot slot) const { return rows_[slot]; }
  [[nodiscard]] TradeView view(Slot slot) const;
  /// Of a row whose action is an event, and that was admitted.
  [[nodiscard]] Event event(Slot slot) const;
  [[nodiscard]] Place place(Slot slot) const { return rows_[slot].place(); }

  /// Asks for the row's marks, time, quantity and price; for its key too; and once those have come, for the
  /// rest.
  void prefetch_leg(Slot slot) const { rows_.prefetch_leg(slot); }
  void prefetch_row(Slot slot) const {
    rows_.prefetch_leg(slot);
    rows_.prefetch_key(slot);
  }
  void prefetch_tail(Slot slot) const { rows_.prefetch_tail(slot); }
  /// A book's rows lie all over the table, so a loop that is at `rows[at]` asks for those well ahead.
  void look_ahead(std::span<const Slot> rows, std::size_t at) const {
    ask_ahead<2>(at, rows.size(), [&](std::size_t later) { prefetch_leg(rows[later]); });
    ask_ahead(at, rows.size(), [&](std::size_t later) { prefetch_tail(rows[later]); });
  }
  /// For the rows that such a loop starts with: the one, and some time later the other.
  void look_at_first(std::span<const Slot> rows) const {
    for (const Slot slot : rows.first(std::min(rows.size(), 2 * kBurst))) prefetch_leg(slot);
  }
  void look_into_first(std::span<const Slot> rows) const {
    for (const Slot slot : rows.first(std::min(rows.size(), kBurst))) prefetch_tail(slot);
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

  /// Appends a copy of `row` under the next `seq`. A row that has no multiplier takes
  /// `multiplier`, if any.
  struct Received {
    Slot slot;
    std::string_view id;
  };
  Received receive(const Row& row, std::size_t tail_size, std::string_view id,
                   const Decimal* multiplier = nullptr);
  /// Appends `trade` under the `seq`, source and line of `origin`.
  Slot keep(const TradeView& trade, const Row& origin);

  /// Appends a row that has its `seq` already. `recall` also makes it known by that.
  Slot keep(const SavedRow& saved);
  Slot recall(const SavedRow& saved);
  /// The row with its key and source as this table numbers them.
  Row localized(const SavedRow& saved);
  /// For versions that are given to something other than a row.
  void skip_to(Seq version) {
    if (std::exchange(version_, version) != version) next_in_run_ = kNoRun;
  }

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
  /// A cursor at which to write a tail of up to `size` bytes.
  char*& room_for_tail(bool has_fee, std::size_t size) {
    char*& cursor = text_.room(Columns::kRoomBeforeTail + size);
    return cursor += has_fee ? Columns::kRoomBeforeTail : 0;
  }
  [[nodiscard]] Slot next_slot() const;
  [[nodiscard]] std::vector<Run>::const_iterator run_ending_after(Seq seq) const {
    return std::partition_point(runs_.begin(), runs_.end(),
                                [&](const Run& run) { return run.seq + run.size <= seq + 1; });
  }

  Columns rows_;
  TextArena text_;
  std::vector<Run> runs_;
  /// The slot with which the last run would go on.
  static constexpr Slot kNoRun = ~Slot{0};
  Slot next_in_run_ = kNoRun;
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

inline DailyTable::Received DailyTable::receive(const Row& row, std::size_t tail_size, std::string_view id,
                                                const Decimal* multiplier) {
  const Slot slot = next_slot();
  char*& cursor = room_for_tail(row.has_fee, sizeof(Decimal) + tail_size);
  char* const tail = cursor;
  char* out = tail;
  std::uint32_t marks = bits_of(row);
  if (multiplier != nullptr && !row.has_multiplier) {
    marks |= bits_with([](Marks& own) { own.has_multiplier = true; });
    if (*multiplier != 1) {
      marks |= bits_with([](Marks& own) { own.scaled = true; });
      put_bytes(out, *multiplier);
    }
  }
  const Received received{slot, {out + (id.data() - row.tail), id.size()}};
  put_raw(out, {row.tail, tail_size});
  cursor = out;
  rows_.push_back(row, marks, ++version_, tail);

  latest_time_ = std::max(latest_time_, row.time);
  if (std::exchange(next_in_run_, slot + 1) != slot) [[unlikely]]
    runs_.push_back({version_, slot, 0});
  ++runs_.back().size;
  return received;
}

}  // namespace deltamatch
