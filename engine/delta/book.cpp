#include "engine/delta/book.hpp"

#include <algorithm>

#include "engine/delta/lot_pool.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kRowsPerSave = 256;

/// A book's rows lie all over the Daily Table, so each is asked for well before it is read.
void prefetch(const DailyTable& daily, std::span<const Slot> rows, std::size_t at) {
  constexpr std::size_t kAhead = 16;
  if (at + kAhead < rows.size()) __builtin_prefetch(&daily[rows[at + kAhead]]);
}

}  // namespace

void Book::settle(const DailyTable& daily, std::span<const Slot> entered, std::span<Slot> withdrawn,
                  Trace& trace) {
  ++trace.work.books;
  const std::size_t matched = rows_.size();
  Place last = rows_.empty() ? Place() : daily[rows_.back()].place();
  Place earliest{std::numeric_limits<std::int64_t>::max(), 0};
  bool in_order = withdrawn.empty();
  for (std::size_t i = 0; i < entered.size(); ++i) {
    prefetch(daily, entered, i);
    const Row& row = daily[entered[i]];
    in_order &= last < row.place();
    last = row.place();
    earliest = std::min(earliest, last);
    trades_ += static_cast<std::uint32_t>(row.action == Action::kNew);
    if (row.named_lot && !by_name_) index_by_name(daily);
  }
  rows_.insert(rows_.end(), entered.begin(), entered.end());
  if (in_order) return match_from(matched, daily, trace);

  for (const Slot slot : withdrawn) {
    earliest = std::min(earliest, daily[slot].place());
    trades_ -= static_cast<std::uint32_t>(daily[slot].action == Action::kNew);
  }
  const std::span before(rows_.data(), matched);
  const auto changed = static_cast<std::size_t>(
      std::partition_point(before.begin(), before.end(),
                           [&](Slot slot) { return daily[slot].place() < earliest; }) -
      before.begin());
  reorder_from(changed, daily, withdrawn);
  if (changed == matched) return match_from(matched, daily, trace);
  rematch_from(changed, daily, trace);
}

void Book::index_by_name(const DailyTable& daily) {
  const BookState current = state(daily);
  by_name_ = true;
  matcher_ = Matcher::make(method_, true, pool_);
  matcher_->restore(daily, current);
}

void Book::reorder_from(std::size_t first, const DailyTable& daily, std::span<Slot> withdrawn) {
  std::sort(withdrawn.begin(), withdrawn.end());
  // Most rows are in order already, so only the late ones are sorted, and then merged in from the back.
  std::vector<std::pair<Place, Slot>> late;
  std::size_t kept = first;
  Place last;
  for (std::size_t i = first; i < rows_.size(); ++i) {
    prefetch(daily, rows_, i);
    const Slot slot = rows_[i];
    if (std::binary_search(withdrawn.begin(), withdrawn.end(), slot)) continue;
    if (const Place place = daily[slot].place(); last < place) {
      last = place;
      rows_[kept++] = slot;
    } else {
      late.emplace_back(place, slot);
    }
  }
  std::sort(late.begin(), late.end());
  rows_.resize(kept + late.size());
  for (std::size_t end = rows_.size(); !late.empty(); late.pop_back()) {
    while (kept > first && late.back().first < daily[rows_[kept - 1]].place()) rows_[--end] = rows_[--kept];
    rows_[--end] = late.back().second;
  }
}

void Book::rematch_from(std::size_t changed, const DailyTable& daily, Trace& trace) {
  ++trace.work.reloads;
  if (trace.events != nullptr) record_all(state(daily).lots, false, trace);
  while (!saved_.empty() && saved_.back().rows > changed) saved_.pop_back();
  const Saved nothing{};
  const Saved& start = saved_.empty() ? nothing : saved_.back();
  matcher_->restore(daily, start.state);
  trace.work.lots += start.state.lots.size();

  auto* const events = std::exchange(trace.events, nullptr);
  match_from(start.rows, daily, trace);
  trace.events = events;
  if (events != nullptr) record_all(state(daily).lots, true, trace);
}

void Book::match_from(std::size_t first, const DailyTable& daily, Trace& trace) {
  while (first < rows_.size()) {
    const std::size_t end = std::min(rows_.size(), (first / kRowsPerSave + 1) * kRowsPerSave);
    matcher_->run(daily, {rows_.data() + first, end - first}, trace);
    first = end;
    // Saving a lot for every four rows at most keeps the copies from costing more than the matching.
    const std::size_t since_saved = end - (saved_.empty() ? 0 : saved_.back().rows);
    if (end % kRowsPerSave == 0 && since_saved >= 4 * matcher_->size()) saved_.push_back({end, state(daily)});
  }
}

void Book::for_each_match(const DailyTable& daily, const std::function<void(const Pairing&)>& visit) const {
  LotPool pool;
  Trace trace{.on_match = &visit, .work = {}};
  const auto matcher = Matcher::make(method_, by_name_, pool);
  // A stretch at a time, so that its rows and then their ids are in cache when they are read.
  constexpr std::size_t kStretch = 64;
  for (std::size_t first = 0; first < rows_.size(); first += kStretch) {
    const auto rows = std::span(rows_).subspan(first, std::min(kStretch, rows_.size() - first));
    for (const Slot slot : rows) __builtin_prefetch(daily[slot].tail);
    matcher->run(daily, rows, trace);
  }
}

}  // namespace deltamatch
