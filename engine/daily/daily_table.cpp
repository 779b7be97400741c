#include "engine/daily/daily_table.hpp"

#include "engine/history/saved.hpp"

namespace deltamatch {

[[gnu::flatten]] TradeView DailyTable::view(Slot slot) const {
  const Row row = rows_[slot];
  return unpack(row, keys[row.key]);
}

Event DailyTable::event(Slot slot) const {
  const auto meant = read_event(view(slot), attributes);
  if (!std::holds_alternative<Event>(meant)) throw std::invalid_argument("a recorded event means nothing");
  return std::get<Event>(meant);
}

Slot DailyTable::keep(const TradeView& trade, const Row& origin) {
  const Slot slot = next_slot();
  Row row{};
  char*& out = room_for_tail(trade.fee.has_value(), tail_bound(trade));
  char* const tail = out;
  pack(trade, row, out);
  row.key = keys.intern({trade.account, trade.symbol, trade.currency});
  row.source = origin.source;
  row.line = origin.line;
  rows_.push_back(row, bits_of(row), origin.seq, tail);
  return slot;
}

Row DailyTable::localized(const SavedRow& saved) {
  Row row = saved.row;
  // Saved rows come in runs of one book and one source.
  if (last_key_ >= keys.size() || keys[last_key_] != saved.key) last_key_ = keys.intern(saved.key);
  if (last_source_ >= sources.size() || sources[last_source_] != saved.source)
    last_source_ = sources.intern(saved.source);
  row.key = last_key_;
  row.source = last_source_;
  return row;
}

Slot DailyTable::keep(const SavedRow& saved) {
  const Slot slot = next_slot();
  const Row row = localized(saved);
  char*& out = room_for_tail(row.has_fee, saved.tail_size);
  rows_.push_back(row, bits_of(row), row.seq, out);
  put_raw(out, {row.tail, saved.tail_size});
  return slot;
}

Slot DailyTable::recall(const SavedRow& saved) {
  return recalled_[saved.row.seq] = keep(saved);
}

std::optional<Slot> DailyTable::slot_of(Seq seq) const {
  if (const auto run = run_ending_after(seq - 1); run != runs_.end() && run->seq <= seq)
    return static_cast<Slot>(run->slot + (seq - run->seq));
  const auto found = recalled_.find(seq);
  return found == recalled_.end() ? std::nullopt : std::optional(found->second);
}

void DailyTable::truncate(const Mark& mark) {
  version_ = mark.version;
  next_in_run_ = kNoRun;
  rows_.truncate(mark.slots);
  text_.truncate(mark.text);
  attributes.truncate(mark.attributes);
  while (!runs_.empty() && runs_.back().slot >= mark.slots) runs_.pop_back();
  if (runs_.empty()) return;
  runs_.back().size = std::min(runs_.back().size, static_cast<Slot>(mark.slots) - runs_.back().slot);
}

}  // namespace deltamatch
