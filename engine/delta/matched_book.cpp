#include "engine/delta/matched_book.hpp"

#include <algorithm>

#include "engine/delta/event_rules.hpp"
#include "engine/delta/lot_pool.hpp"
#include "engine/delta/row_order.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kRowsPerSave = 256;

}  // namespace

std::size_t MatchedBook::rearrange(const DailyTable& daily, std::span<const Slot> entered,
                                   std::size_t ordered, std::span<const Slot> withdrawn, Trace& trace) {
  ++trace.work.books;
  if (trace.effects != nullptr) {
    for (const Slot slot : withdrawn) trace.effects->note_date(daily[slot].date);
  }
  const std::size_t known = rows_.size();
  const bool follows =
      ordered > 0 && (known == 0 || rank_of(rows_.back(), daily) < rank_of(entered[0], daily));
  rows_.insert(rows_.end(), entered.begin(), entered.end());
  const std::size_t in_order = follows ? known + ordered : known;
  if (in_order == rows_.size() && withdrawn.empty()) return stale_ ? 0 : known;
  const Reordered now = put_in_order(rows_, in_order, withdrawn, daily);
  rows_.resize(now.size);
  return stale_ ? 0 : std::min(known, now.first_changed);
}

void MatchedBook::match(const DailyTable& daily, std::size_t changed, std::size_t end, Trace& trace) {
  if (std::exchange(stale_, false)) return rematch(daily, 0, end, trace);
  if (changed < matched_) {
    if (!matcher_->undo(matched_ - changed, trace)) return rematch(daily, changed, end, trace);
    forget_from(changed, daily, trace);
    matched_ = changed;
  }
  advance(daily, end, trace);
}

void MatchedBook::open(const DailyTable& daily, Opening opening) {
  if (!opening_ && rows_.empty()) matcher_->restore(daily, opening.state);
  opening_ = std::make_unique<Opening>(std::move(opening));
}

void MatchedBook::cut(const DailyTable& daily, std::int64_t time) {
  std::erase_if(rows_, [&](Slot slot) { return daily[slot].time > time; });
  Trace trace;
  rematch(daily, rows_.size(), rows_.size(), trace);
}

const BookState& MatchedBook::opening_state() const {
  static const BookState kEmpty;
  return opening_ ? opening_->state : kEmpty;
}

void MatchedBook::forget_from(std::size_t changed, const DailyTable& daily, Trace& trace) {
  ++trace.work.reloads;
  if (trace.effects != nullptr) {
    for (const Slot slot : rows().subspan(changed)) trace.effects->note_date(daily[slot].date);
  }
  while (!saved_.empty() && saved_.back().rows > changed) saved_.pop_back();
}

void MatchedBook::rematch(const DailyTable& daily, std::size_t changed, std::size_t end, Trace& trace) {
  if (trace.effects != nullptr) trace.record_all(matcher_->state(daily).lots, false);
  forget_from(changed, daily, trace);
  const BookState& start = saved_.empty() ? opening_state() : saved_.back().state;
  matcher_->restore(daily, start);
  matched_ = saved_.empty() ? 0 : saved_.back().rows;
  trace.work.lots += start.lots.size();

  Effects* const effects = std::exchange(trace.effects, nullptr);
  advance(daily, end, trace);
  trace.effects = effects;
  if (effects != nullptr) trace.record_all(matcher_->state(daily).lots, true);
}

std::size_t MatchedBook::pass_stop(const DailyTable& daily, std::size_t at, std::unique_ptr<Matcher>& matcher,
                                   LotPool& pool, Trace& trace) const {
  const Slot slot = rows_[at];
  const auto is_trade = [&](Slot row) { return daily[row].action == Action::kNew; };
  if (is_trade(slot)) {
    const BookState current = matcher->state(daily);
    matcher = Matcher::make(method_, true, pool);
    matcher->restore(daily, current);
    return 0;
  }
  const auto crossing = crossings.find(rank_of(slot, daily));
  const bool has_traded =
      (opening_ && opening_->had_trades) || std::ranges::any_of(rows().first(at), is_trade);
  apply_event({daily, *matcher, key_, slot, crossing == crossings.end() ? nullptr : crossing->second.get(),
               has_traded},
              trace);
  return 1;
}

void MatchedBook::advance(const DailyTable& daily, std::size_t end, Trace& trace) {
  while (matched_ < end) {
    const std::size_t next = std::min(end, (matched_ / kRowsPerSave + 1) * kRowsPerSave);
    matched_ = matcher_->run(daily, rows_, matched_, next, trace);
    if (matched_ < next) matched_ += pass_stop(daily, matched_, matcher_, pool_, trace);
    // Saving a lot for every four rows at most keeps the copies from costing more than the matching.
    const std::size_t since_saved = matched_ - (saved_.empty() ? 0 : saved_.back().rows);
    if (matched_ % kRowsPerSave == 0 && since_saved > 0 && since_saved >= 4 * matcher_->size())
      saved_.push_back({matched_, matcher_->state(daily)});
  }
}

std::unique_ptr<Matcher> MatchedBook::opening_matcher(const DailyTable& daily, LotPool& pool) const {
  auto matcher = Matcher::make(method_, false, pool);
  matcher->restore(daily, opening_state());
  return matcher;
}

void MatchedBook::replay(const DailyTable& daily, std::size_t first, std::size_t end,
                         std::unique_ptr<Matcher>& matcher, LotPool& pool, Trace& trace) const {
  for (std::size_t at = first; at < end;) {
    at = matcher->run(daily, rows_, at, end, trace);
    if (at < end) at += pass_stop(daily, at, matcher, pool, trace);
  }
}

}  // namespace deltamatch
