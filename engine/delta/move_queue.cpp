#include "engine/delta/move_queue.hpp"

namespace deltamatch {

std::span<const BookMoves> MoveQueue::group() {
  const std::size_t count = entered_.size() + withdrawn_.size();
  invariant(count < ~std::uint32_t{0}, "fewer than 2^32 moves are queued");
  if (const std::size_t bytes = (count + 1) * sizeof(Slot); !grouped_ || grouped_->size() < bytes)
    grouped_.emplace(2 * bytes, bytes >= Pages::kHugePage);
  auto* const slots = reinterpret_cast<Slot*>(grouped_->data());

  for (std::size_t at = 0; at < entered_.size(); ++at) {
    const KeyId key = entered_[at].key;
    touch(key);
    ++counts_[key];
  }
  std::ranges::sort(withdrawn_, {}, &Move::key);
  Slot* const withdrawn = slots + entered_.size();
  std::ranges::transform(withdrawn_, withdrawn, &Move::slot);
  std::uint32_t next = 0;
  for (BookMoves& book : touched_) {
    book.entered = {slots + next, std::exchange(counts_[book.key], next) - 1};
    next += static_cast<std::uint32_t>(book.entered.size());
    const auto own = std::ranges::equal_range(withdrawn_, book.key, {}, &Move::key);
    book.withdrawn = {withdrawn + (own.begin() - withdrawn_.begin()), own.size()};
  }
  for (std::size_t at = 0; at < entered_.size(); ++at) {
    constexpr std::size_t kAhead = 24;
    if (at + kAhead < entered_.size()) prefetch(slots + counts_[entered_[at + kAhead].key]);
    slots[counts_[entered_[at].key]++] = entered_[at].slot;
  }
  return touched_;
}

void MoveQueue::clear() {
  for (const BookMoves& book : touched_) counts_[book.key] = 0;
  touched_.clear();
  entered_.truncate(0);
  withdrawn_.clear();
}

}  // namespace deltamatch
