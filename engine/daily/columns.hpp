#pragma once

#include <cstdint>

#include "engine/rows/arena.hpp"
#include "engine/rows/row.hpp"

namespace deltamatch {

/// The Daily Table's memory: 32 bytes for the usual trade, and its id.
///
/// - What matching reads of every row lies side by side, since a book's rows are scattered over the table and
///   each column apart would be a cache miss of its own.
/// - The fee and the rare columns take memory only in the rows that give them, beside the id, with which they
///   are read.
/// - `seq`, source, line and date are kept once for each run of rows that they go in step for.
/// - Figures too large or too fine for 32 bits go to a side table.
class Columns {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  /// It is inlined, so a caller pays only for the columns that it uses.
  [[nodiscard, gnu::always_inline]] Row operator[](Slot slot) const {
    const Leg& leg = legs_[slot];
    const Origin& origin = origins_[first_origins_[slot / kRowsPerBlock] + leg.marks.origin];
    Row row{leg.marks,
            keys_[slot],
            origin.seq + slot,
            leg.time,
            leg.quantity * kQuantityStep,
            leg.price * kMoneyStep,
            leg.marks.has_fee ? fee_before(origin.text + leg.text) : 0,
            origin.text + leg.text,
            origin.line + slot,
            origin.source,
            origin.date};
    if (leg.marks.has_long_figures) [[unlikely]] {
      const LongFigures& figures = long_figures_[static_cast<std::size_t>(leg.quantity)];
      row.quantity = figures.quantity;
      row.price = figures.price;
      row.fee = figures.fee;
    }
    return row;
  }

  void prefetch_leg(Slot slot) const {
    prefetch(&legs_[slot]);
    prefetch(&legs_[slot].text);
  }
  /// Once the leg has come.
  void prefetch_tail(Slot slot) const {
    const char* tail = (*this)[slot].tail;
    prefetch(tail - kRoomBeforeTail);
    prefetch(tail + kUsualTail);
  }
  void prefetch_key(Slot slot) const { prefetch(&keys_[slot]); }

  /// What a row that has a fee needs.
  static constexpr std::size_t kRoomBeforeTail = sizeof(std::int32_t);

  /// The others take the place of the row's own. `tail` must outlast the table.
  [[gnu::always_inline]] void push_back(const Row& row, std::uint32_t marks, Seq seq, char* tail) {
    const auto slot = static_cast<Slot>(size());
    auto text = reinterpret_cast<std::uintptr_t>(tail) - reinterpret_cast<std::uintptr_t>(last_.text);
    const bool is_in_step = seq - slot == last_.seq && row.line - slot == last_.line &&
                            row.source == last_.source && row.date == last_.date && text >> 32 == 0;
    if (!is_in_step || slot % kRowsPerBlock == 0) [[unlikely]] {
      note_origin(is_in_step, {seq - slot, tail, row.line - slot, row.source, row.date});
      text = is_in_step ? text : 0;
    }
    std::int32_t quantity = 0;
    std::int32_t price = 0;
    std::int32_t fee = 0;
    marks &= ~bits_with([](Marks& own) { own.has_long_figures = true, own.origin = 0xFF; });
    marks |= origin_bits_;
    if (!in_steps<kQuantityStep>(row.quantity, quantity) || !in_steps<kMoneyStep>(row.price, price) ||
        !in_steps<kMoneyStep>(row.fee, fee)) [[unlikely]] {
      marks |= bits_with([](Marks& own) { own.has_long_figures = true; });
      quantity = keep_long(row);
    }
    size_ = slot + 1;
    Leg& leg = legs_[slot];
    claim_ahead(&leg);
    leg.time = row.time;
    leg.quantity = quantity;
    leg.price = price;
    std::memcpy(&leg.marks, &marks, sizeof marks);
    leg.text = static_cast<std::uint32_t>(text);
    claim_ahead(&(keys_[slot] = row.key));
    if (row.has_fee) std::memcpy(tail - kRoomBeforeTail, &fee, sizeof fee);
  }

  void truncate(std::size_t size);
  void map_ahead(ColdMemory& cold);

 private:
  static constexpr std::size_t kRowsPerBlock = 256;
  static constexpr std::size_t kUsualTail = 14;
  /// In units of 10^-9: up to 21 million to 2 places, and up to 214,000 to 4.
  static constexpr std::int64_t kQuantityStep = 10'000'000;
  static constexpr std::int64_t kMoneyStep = 100'000;

  struct Leg {
    std::int64_t time;
    /// With `has_long_figures`, `quantity` is their place in the side table.
    std::int32_t quantity, price;
    /// Its `origin` counts from the first of its block.
    Marks marks;
    /// Where its tail is, from its origin's text.
    std::uint32_t text;
  };
  static_assert(sizeof(Leg) == 24);

  /// `seq` and `line` are less the row's slot.
  struct Origin {
    Seq seq;
    const char* text;
    std::uint32_t line, source;
    std::int32_t date;
  };

  struct LongFigures {
    std::int64_t quantity, price, fee;
  };

  template <std::int64_t Step>
  static bool in_steps(std::int64_t nanos, std::int32_t& steps) {
    steps = static_cast<std::int32_t>(exact_quotient<Step>(nanos));
    return steps * Step == nanos;
  }
  static std::int64_t fee_before(const char* tail) {
    tail -= kRoomBeforeTail;
    return take_bytes<std::int32_t>(tail) * kMoneyStep;
  }
  void note_origin(bool is_in_step, Origin origin);
  void set_origin_in_block(std::size_t origin);
  std::int32_t keep_long(const Row& row);

  std::size_t size_ = 0;
  /// These two have whole blocks.
  Chunks<Leg> legs_;
  Chunks<KeyId> keys_;
  Chunks<LongFigures> long_figures_;
  Chunks<Origin> origins_;
  /// By block.
  std::vector<std::uint32_t> first_origins_;
  Origin last_{};
  /// The marks' bits for it.
  std::uint32_t origin_bits_ = 0;
};

}  // namespace deltamatch
