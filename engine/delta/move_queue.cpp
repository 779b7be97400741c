#include "engine/delta/move_queue.hpp"

#include <numeric>

namespace deltamatch {

void MoveQueue::touch(KeyId key) {
  touch(key, tallies_[key]);
  tallies_[key].needs_matcher = true;
}

void MoveQueue::enter(Move move) {
  touch(move.key);
  ++tallies_[move.key].late;
  late_.push_back(move);
}

void MoveQueue::withdraw(Move move, const Row& row) {
  Tally& tally = tallies_[move.key];
  touch(move.key, tally);
  count(row, -1, tally);
  ++tally.withdrawn;
  withdrawn_.push_back(move);
}

/// One task goes forward through the first half of the rows, and the other backward through the second, so
/// that they fill each book from its two ends.
void MoveQueue::place_ordered(const DailyTable& daily, const Executor& executor) {
  constexpr Slot kFewRows = 1U << 16;
  if (!executor || ordered_.empty() || ordered_.back().second - ordered_.front().first < kFewRows) {
    for (const auto& [first, end] : ordered_) {
      for (Slot slot = first; slot < end; ++slot) grouped_[tallies_[daily[slot].key].next++] = slot;
    }
    return;
  }
  std::array<std::vector<std::uint32_t>, 2> cursors;
  for (auto& own : cursors) own.resize(tallies_.size());
  for (const KeyId key : touched_) {
    cursors[0][key] = tallies_[key].next;
    cursors[1][key] = (tallies_[key].next += tallies_[key].ordered) - 1;
  }
  const Slot middle = std::midpoint(ordered_.front().first, ordered_.back().second);
  executor(2, [&](std::size_t half) {
    constexpr Slot kAhead = 16;
    std::uint32_t* const next = cursors[half].data();
    const auto place = [&](Slot slot, Slot count, Slot step) {
      for (; count > 0; --count, slot += step) {
        if (count > 2 * kAhead) {
          prefetch(next + daily[slot + 2 * kAhead * step].key);
          prefetch(grouped_ + next[daily[slot + kAhead * step].key]);
        }
        std::uint32_t& at = next[daily[slot].key];
        grouped_[std::exchange(at, at + step)] = slot;
      }
    };
    for (std::size_t run = 0; run < ordered_.size(); ++run) {
      const auto [first, end] = ordered_[half == 0 ? run : ordered_.size() - 1 - run];
      const Slot cut = std::clamp(middle, first, end);
      half == 0 ? place(first, cut - first, 1) : place(end - 1, end - cut, ~Slot{0});
    }
  });
}

std::span<const KeyId> MoveQueue::group(const DailyTable& daily, const Executor& executor) {
  std::size_t count = 0;
  for (const KeyId key : touched_) {
    Tally& tally = tallies_[key];
    tally.next = static_cast<std::uint32_t>(count);
    count += std::size_t{tally.ordered} + tally.late + tally.withdrawn;
  }
  invariant(count < std::size_t{1} << 32 && withdrawn_.size() < std::size_t{1} << 30,
            "fewer than 2^32 moves are queued");
  before_ = memory_.mark();
  char*& room = memory_.room(count * sizeof(Slot));
  grouped_ = reinterpret_cast<Slot*>(std::exchange(room, room + count * sizeof(Slot)));
  place_ordered(daily, executor);
  for (const auto* moves : {&late_, &withdrawn_}) {
    for (const Move& move : *moves) grouped_[tallies_[move.key].next++] = move.slot;
  }
  return touched_;
}

BookMoves MoveQueue::moves_of(KeyId key) const {
  const Tally& tally = tallies_[key];
  Slot* const withdrawn = grouped_ + tally.next - tally.withdrawn;
  return {key,
          {withdrawn - tally.ordered - tally.late, withdrawn},
          tally.ordered,
          {withdrawn, tally.withdrawn},
          tally.needs_matcher ? nullptr : &tally.totals};
}

void MoveQueue::clear(bool keep_rows) {
  for (const KeyId key : touched_) tallies_[key] = {};
  touched_.clear();
  ordered_.clear();
  late_.clear();
  withdrawn_.clear();
  if (!keep_rows) memory_.truncate(before_);
}

}  // namespace deltamatch
