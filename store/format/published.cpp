#include "store/format/published.hpp"

#include "engine/history/saving.hpp"

namespace deltamatch {
namespace {

std::size_t closes(const TradeView* row) {
  return static_cast<std::size_t>(row != nullptr && row->effect == Effect::kClose);
}

std::vector<SavedRow> rows_in(std::string_view bytes) {
  std::vector<SavedRow> rows;
  Decoder in(bytes);
  decode_rows(in, rows);
  return rows;
}

}  // namespace

template <class Codec>
void Published::layout(Codec& codec) {
  codec.number(after);
  codec.number(version);
  codec.number(time);
  codec.number(unmatched);
  codec.list(match_dates, [&](std::int64_t& date) { codec.number(date); });
  for (std::string_view* rows : {&received_, &removed_, &added_}) codec.text(*rows);
}

Published::Published(std::string_view bytes) {
  Decoder in(bytes);
  layout(in);
}

void Published::for_each_change(TakeChange take) const {
  const std::vector<SavedRow> removed = rows_in(removed_);
  const std::vector<SavedRow> added = rows_in(added_);
  for (auto gone = removed.begin(), come = added.begin(); gone != removed.end() || come != added.end();) {
    const Seq gone_seq = gone == removed.end() ? ~Seq{0} : gone->row.seq;
    const Seq come_seq = come == added.end() ? ~Seq{0} : come->row.seq;
    const Seq seq = std::min(gone_seq, come_seq);
    const TradeView before = gone_seq == seq ? unpack(gone->row, gone->key) : TradeView();
    const TradeView now = come_seq == seq ? unpack(come->row, come->key) : TradeView();
    take(seq, gone_seq == seq ? &before : nullptr, come_seq == seq ? &now : nullptr);
    if (gone_seq == seq) ++gone;
    if (come_seq == seq) ++come;
  }
}

void Published::for_each_received(absl::FunctionRef<void(Seq, const TradeView&)> take) const {
  for (const SavedRow& saved : rows_in(received_)) take(saved.row.seq, unpack(saved.row, saved.key));
}

Publisher::Publisher(Core& core) : version_(core.version()), unmatched_(count_unmatched(core)) {
  core.keep_changes();
}

std::string Publisher::take(Core& core, std::int64_t time) {
  SavedRow saved;
  const auto add = [&](Seq seq, const TradeView& row, RowEncoder& rows) {
    char*& out = tails_.room(tail_bound(row));
    pack(row, saved.row, out);
    saved.row.seq = seq;
    saved.row.line = static_cast<std::uint32_t>(seq);
    saved.key = {row.account, row.symbol, row.currency};
    saved.tail_size = static_cast<std::size_t>(out - saved.row.tail);
    rows.add(saved);
  };
  ChangeLog& changes = core.keep_changes();
  changes.net_unmatched(core.daily(), [&](Seq seq, const TradeView* before, const TradeView* after) {
    if (before != nullptr) add(seq, *before, removed_);
    if (after != nullptr) add(seq, *after, added_);
    unmatched_.closes += closes(after) - closes(before);
  });
  save_received(core, version_, [&](const SavedRow& row) { received_.add(row); });

  Published batch;
  batch.after = std::exchange(version_, core.version());
  batch.version = version_;
  batch.time = time;
  batch.unmatched = unmatched_.rows += added_.size() - removed_.size();
  batch.match_dates = changes.match_dates();
  Encoder received;
  Encoder removed;
  Encoder added;
  received_.finish(received);
  removed_.finish(removed);
  added_.finish(added);
  batch.received_ = received.bytes;
  batch.removed_ = removed.bytes;
  batch.added_ = added.bytes;
  Encoder out;
  batch.layout(out);
  changes.clear();
  tails_.truncate({});
  return std::move(out.bytes);
}

}  // namespace deltamatch
