#include "engine/history/saving.hpp"

#include <algorithm>

#include "engine/queries.hpp"

namespace deltamatch {

void save_row(const DailyTable& daily, Slot slot, SavedRow& saved) {
  const Row& row = daily[slot];
  if (saved.source.data() == nullptr || saved.row.source != row.source)
    saved.source = daily.sources[row.source];
  saved.row = row;
  const char* key = daily.keys.packed(row.key);
  saved.key.account = take_text(key);
  saved.key.symbol = take_text(key);
  saved.key.currency = take_text(key);
  saved.tail_size = row.tail_bytes().size();
  saved.trade = saved.since = 0;
}

void save_lot_row(const DailyTable& daily, const Lot& lot, SavedRow& saved, std::deque<std::string>& tails) {
  save_row(daily, lot.slot, saved);
  if (lot.moved_by == kNoSlot) return;
  const Row opener = saved.row;
  std::string attributes;
  const TradeView row = opening_view(lot, daily, attributes);
  char* out = tails.emplace_back(tail_bound(row), '\0').data();
  pack(row, saved.row, out);
  saved.row.seq = opener.seq;
  saved.row.line = opener.line;
  saved.row.source = opener.source;
  saved.key = daily.keys[lot.book];
  saved.tail_size = static_cast<std::size_t>(out - saved.row.tail);
}

namespace {

SavedRow save_binding(const DailyTable& daily, const Binding& binding) {
  SavedRow saved;
  save_row(daily, binding.edit, saved);
  saved.trade = binding.trade ? daily[*binding.trade].seq : 0;
  saved.since = binding.since;
  return saved;
}

}  // namespace

void save_batch(const Core& core, Seq before, absl::FunctionRef<void(const SavedRow&)> take) {
  const DailyTable& daily = core.daily();
  std::span<const Binding> bindings = core.ledger().staged().bindings;
  SavedRow saved;
  daily.for_each_received(before, daily.version(), [&](Slot slot) {
    if (bindings.empty() || bindings.front().edit != slot || bindings.front().since != daily[slot].seq) {
      save_row(daily, slot, saved);
      take(saved);
    }
    for (; !bindings.empty() && bindings.front().since == daily[slot].seq; bindings = bindings.subspan(1)) {
      take(save_binding(daily, bindings.front()));
    }
  });
}

void save_books(const Core& core, absl::FunctionRef<void(const SavedBook&)> take) {
  const DailyTable& daily = core.daily();
  const BookTerms& terms = core.ledger().terms;
  SavedBook saved;
  std::deque<std::string> tails;
  for (const KeyId key : keys_in_order(daily.keys, {}, [&](KeyId one) {
         return core.delta().book(one) != nullptr || terms.says_anything(one);
       })) {
    const Book* book = core.delta().book(key);
    saved.key = daily.keys[key];
    saved.terms = terms[key];
    // A book that was cut to an earlier time may have had no trades by then.
    if (book != nullptr && !book->has_trades) saved.terms.trades = 0;
    saved.magnification = terms.magnification_if_any(key);
    saved.mixed_multipliers = terms.mixed_multipliers(key);
    saved.past = static_cast<std::uint8_t>(terms.past(key));
    saved.is_book = book != nullptr;
    saved.state = book != nullptr ? book->state(daily) : BookState();
    saved.rows.clear();
    for (const Lot& lot : saved.state.lots) daily.prefetch_row(lot.slot);
    for (const Lot& lot : saved.state.lots) save_lot_row(daily, lot, saved.rows.emplace_back(), tails);
    saved.opened = core.delta().opened_at(key).value_or(core.playback.sealed_horizon().end());
    saved.last = book != nullptr ? saved.opened : Place();
    if (book != nullptr && !book->rows().empty())
      saved.last = std::max(saved.last, daily.place(book->rows().back()));
    take(saved);
  }
}

std::vector<SavedRow> save_pending(const Core& core) {
  std::vector<SavedRow> rows;
  for (const Slot edit : core.pending()) save_row(core.daily(), edit, rows.emplace_back());
  return rows;
}

Day::Day(const Core& core, Seq after) : core_(core) {
  const Ledger& ledger = core.ledger();
  const DailyTable& daily = ledger.daily;
  daily.for_each_received(after, daily.version(), [&](Slot slot) {
    if (ledger.lineages.trade_of(slot) == slot) file(slot, after);
  });
  for (const auto& [seq, slot] : daily.recalled()) {
    const auto edits = ledger.lineages.edits(slot);
    if ((!edits.empty() && edits.back().since > after) || ledger.dropped_since(slot) > after)
      file(slot, after);
  }
  std::vector<std::uint32_t> ranks(daily.keys.size());
  std::uint32_t rank = 0;
  for (const KeyId key : keys_in_order(daily.keys, {}, [](KeyId) { return true; })) ranks[key] = rank++;
  std::ranges::sort(
      filed_, {}, [&](const auto& entry) { return std::uint64_t{ranks[entry.first]} << 32 | entry.second; });
  filed_.erase(std::unique(filed_.begin(), filed_.end()), filed_.end());
  std::ranges::sort(sent_to_);
  sent_to_.erase(std::unique(sent_to_.begin(), sent_to_.end()), sent_to_.end());
  // An amendment may have taken an event to where it sent its lots before.
  std::erase_if(sent_to_, [&](const auto& entry) {
    return std::ranges::binary_search(
        filed_, entry, {}, [&](const auto& own) { return std::pair(daily.keys[own.first], own.second); });
  });
}

void Day::file(Slot first, Seq after) {
  const DailyTable& daily = core_.daily();
  const auto file_state = [&](Slot state) {
    filed_.emplace_back(daily.keys.holding(daily[state].key), first);
    if (is_event(daily[state].action)) {
      const BookKey scope = daily.keys[daily.keys.holding(daily[state].key)];
      if (const auto to = destination(daily.event(state), scope)) sent_to_.emplace_back(*to, first);
    }
    if (!is_edit(daily[state].action)) coverage.include(daily[state].time, daily[state].date);
  };
  file_state(first);
  if (!is_edit(daily[first].action) && daily[first].seq > after)
    earliest = std::min(earliest, daily[first].time);
  Slot before = first;
  for (const auto& bound : core_.ledger().lineages.edits(first)) {
    file_state(bound.state);
    if (bound.since > after) earliest = std::min({earliest, daily[before].time, daily[bound.state].time});
    before = bound.state;
  }
}

void Day::save(absl::FunctionRef<void(const BookKey&, std::span<const SavedRow>)> take) const {
  const DailyTable& daily = core_.daily();
  std::vector<SavedRow> lineage;
  const auto save_under = [&](const BookKey& holding, Slot first) {
    lineage.assign(1, save_binding(daily, {first, std::nullopt, core_.ledger().dropped_since(first)}));
    for (const auto& bound : core_.ledger().lineages.edits(first))
      lineage.push_back(save_binding(daily, {bound.edit, first, bound.since}));
    take(holding, lineage);
  };
  auto sent = sent_to_.begin();
  for (std::size_t at = 0; at < filed_.size(); ++at) {
    ask_ahead<2>(at, filed_.size(), [&](std::size_t later) { daily.prefetch_row(filed_[later].second); });
    ask_ahead(at, filed_.size(), [&](std::size_t later) { daily.prefetch_tail(filed_[later].second); });
    const BookKey holding = daily.keys[filed_[at].first];
    for (; sent != sent_to_.end() && sent->first < holding; ++sent) save_under(sent->first, sent->second);
    save_under(holding, filed_[at].second);
  }
  for (; sent != sent_to_.end(); ++sent) save_under(sent->first, sent->second);
}

}  // namespace deltamatch
