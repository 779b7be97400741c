#include "engine/daily/daily_table.hpp"

#include "engine/history/saved.hpp"

namespace deltamatch {

Slot DailyTable::keep(const TradeView& trade, const Row& origin) {
  const Slot slot = next_slot();
  Row row{};
  pack(trade, row, text_.room(tail_bound(trade)));
  row.key = keys.intern({trade.account, trade.symbol, trade.currency});
  row.seq = origin.seq;
  row.source = origin.source;
  row.line = origin.line;
  rows_.push_back(row);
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
  Row& row = rows_.push_back(localized(saved));
  char*& out = text_.room(saved.tail_size);
  row.tail = out;
  put_raw(out, {saved.row.tail, saved.tail_size});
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
  rows_.truncate(mark.slots);
  text_.truncate(mark.text);
  attributes.truncate(mark.attributes);
  while (!runs_.empty() && runs_.back().slot >= mark.slots) runs_.pop_back();
  if (runs_.empty()) return;
  runs_.back().size = std::min(runs_.back().size, static_cast<Slot>(mark.slots) - runs_.back().slot);
}

}  // namespace deltamatch
