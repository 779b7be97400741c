#include "engine/delta/book.hpp"

#include <algorithm>

#include "engine/delta/lot_pool.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kRowsPerSave = 256;

}  // namespace

void Book::match(const DailyTable& daily, std::span<const Slot> entered, std::span<Slot> withdrawn,
                 Trace& trace) {
  ++trace.work.books;
  if (trace.effects != nullptr) {
    for (const Slot slot : withdrawn) trace.effects->note_date(daily[slot]);
  }
  std::size_t matched = rows_.size();
  rows_.insert(rows_.end(), entered.begin(), entered.end());
  if (std::exchange(stale_, false)) {
    // Recalled rows may be here already.
    reorder_from(0, daily, withdrawn);
    rows_.erase(std::unique(rows_.begin(), rows_.end()), rows_.end());
    return rematch_from(0, daily, trace);
  }
  // Rows nearly always come in order, so they are matched until one turns out not to.
  if (withdrawn.empty()) matched = match_from(matched, daily, trace);
  if (matched < rows_.size() || !withdrawn.empty()) {
    const std::size_t changed = first_changed(matched, daily, withdrawn);
    reorder_from(changed, daily, withdrawn);
    if (changed >= matched) {
      match_from(matched, daily, trace);
    } else if (matcher_->undo(matched - changed, trace)) {
      forget_from(changed, daily, trace);
      match_from(changed, daily, trace);
    } else {
      rematch_from(changed, daily, trace);
    }
  }
}

void Book::open(const DailyTable& daily, Opening opening) {
  if (!opening_ && rows_.empty()) matcher_->restore(daily, opening.state);
  opening_ = std::make_unique<Opening>(std::move(opening));
}

void Book::cut(const DailyTable& daily, std::int64_t time) {
  std::erase_if(rows_, [&](Slot slot) { return daily[slot].time > time; });
  Trace trace;
  rematch_from(rows_.size(), daily, trace);
  has_trades = (opening_ && opening_->had_trades) ||
               std::ranges::any_of(rows_, [&](Slot slot) { return daily[slot].action == Action::kNew; });
}

std::size_t Book::first_changed(std::size_t matched, const DailyTable& daily,
                                std::span<const Slot> withdrawn) const {
  Place earliest{std::numeric_limits<std::int64_t>::max(), 0};
  for (std::size_t at = matched; at < rows_.size(); ++at) {
    daily.look_ahead(rows_, at);
    earliest = std::min(earliest, daily[rows_[at]].place());
  }
  for (const Slot slot : withdrawn) earliest = std::min(earliest, daily[slot].place());
  const std::span in_order(rows_.data(), matched);
  const auto changed = std::partition_point(in_order.begin(), in_order.end(),
                                            [&](Slot slot) { return daily[slot].place() < earliest; });
  return static_cast<std::size_t>(changed - in_order.begin());
}

const BookState& Book::opening_state() const {
  static const BookState kEmpty;
  return opening_ ? opening_->state : kEmpty;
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
    daily.look_ahead(rows_, i);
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

void Book::forget_from(std::size_t changed, const DailyTable& daily, Trace& trace) {
  ++trace.work.reloads;
  if (trace.effects != nullptr) {
    for (const Slot slot : std::span(rows_).subspan(changed)) trace.effects->note_date(daily[slot]);
  }
  while (!saved_.empty() && saved_.back().rows > changed) saved_.pop_back();
}

void Book::rematch_from(std::size_t changed, const DailyTable& daily, Trace& trace) {
  if (trace.effects != nullptr) record_all(state(daily).lots, false, trace);
  forget_from(changed, daily, trace);
  const BookState& start = saved_.empty() ? opening_state() : saved_.back().state;
  matcher_->restore(daily, start);
  trace.work.lots += start.lots.size();

  Effects* const effects = std::exchange(trace.effects, nullptr);
  match_from(saved_.empty() ? 0 : saved_.back().rows, daily, trace);
  trace.effects = effects;
  if (effects != nullptr) record_all(state(daily).lots, true, trace);
}

std::size_t Book::match_from(std::size_t first, const DailyTable& daily, Trace& trace) {
  while (first < rows_.size()) {
    const std::size_t end = std::min(rows_.size(), (first / kRowsPerSave + 1) * kRowsPerSave);
    first = matcher_->run(daily, rows_, first, end, trace);
    if (first < end) {
      if (by_name_ || !daily[rows_[first]].named_lot) break;
      index_by_name(daily);
      continue;
    }
    // Saving a lot for every four rows at most keeps the copies from costing more than the matching.
    const std::size_t since_saved = end - (saved_.empty() ? 0 : saved_.back().rows);
    if (end % kRowsPerSave == 0 && since_saved >= 4 * matcher_->size()) saved_.push_back({end, state(daily)});
  }
  return first;
}

void Book::for_each_match(const DailyTable& daily, const std::function<void(const Pairing&)>& visit) const {
  for (const Slot slot : std::span(rows_).first(std::min(rows_.size(), kBurst))) prefetch(daily[slot].tail);
  LotPool pool;
  Trace trace{.on_match = &visit, .work = {}};
  const auto matcher = Matcher::make(method_, by_name_, pool);
  matcher->restore(daily, opening_state());
  matcher->run(daily, rows_, 0, rows_.size(), trace);
}

}  // namespace deltamatch
