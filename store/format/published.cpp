#include "store/format/published.hpp"

#include "engine/history/saving.hpp"
#include "reconcile/break_text.hpp"

namespace deltamatch {
namespace {

/// What the number before each lot says of it.
enum Mark : std::uint32_t {
  kIsAfter = 1,
  /// Its Daily row is the next of the earlier ones, or the batch's own with this `seq`; else that of the lot
  /// before.
  kEarlierRow = 2,
  kOwnRow = 4,
  kClosing = 8,
  kFeeKnown = 16,
  /// One for each of the quantity, price and fee that is not the row's, and for an original quantity.
  kFigureMark = 32
};

std::array<Decimal, 4> usual_figures(const Row& row) {
  const auto [quantity, price, fee] = row.figures();
  return {quantity, price, fee, 0};
}

constexpr std::array kFigures{&Lot::quantity, &Lot::price, &Lot::fee, &Lot::original_quantity};

void write_lot(const Lot& lot, const Row& row, std::uint32_t marks, Encoder& out) {
  const auto usual = usual_figures(row);
  marks |= (lot.closing ? kClosing : 0U) | (lot.fee_known ? kFeeKnown : 0U);
  for (std::size_t i = 0; i < usual.size(); ++i) marks |= lot.*kFigures[i] != usual[i] ? kFigureMark << i : 0;
  out.number(marks);
  for (std::size_t i = 0; i < usual.size(); ++i) {
    if ((marks & kFigureMark << i) != 0) out.decimal(lot.*kFigures[i]);
  }
}

Lot read_lot(Decoder& in, const Row& row, std::uint64_t marks) {
  const auto usual = usual_figures(row);
  Lot lot{};
  for (std::size_t i = 0; i < usual.size(); ++i) {
    (marks & kFigureMark << i) != 0 ? in.decimal(lot.*kFigures[i]) : void(lot.*kFigures[i] = usual[i]);
  }
  lot.multiplier = row.multiplier();
  lot.side = row.side;
  lot.closing = (marks & kClosing) != 0;
  lot.fee_known = (marks & kFeeKnown) != 0;
  return lot;
}

template <class Codec>
void breaks_layout(Codec& codec, std::vector<BreakChange>& changes) {
  codec.list(changes, [&](BreakChange& change) {
    for (std::optional<Break>* side : {&change.before, &change.after}) {
      // Format 1 has 1 here, and no later cells.
      unsigned form = side->has_value() ? 2 : 0;
      codec.number(form);
      if (form == 0) continue;
      Break& found = *side ? **side : side->emplace();
      Seq seq = found.seq;
      std::int64_t age = found.age;
      BreakCells cells = cells_of(found);
      codec.number(seq);
      codec.number(age);
      for (std::string& cell : cells) codec.text(cell);
      LaterCells later = later_cells_of(found);
      for (std::string& cell : std::span(later).first(form == 1 ? 0 : later.size())) codec.text(cell);
      if constexpr (std::is_same_v<Codec, Decoder>) take_later_cells(later, found = break_of(cells));
      found.seq = seq;
      found.age = age;
    }
  });
}

std::vector<SavedRow> rows_in(std::string_view bytes, std::string& tails) {
  std::vector<SavedRow> rows;
  Decoder in(bytes);
  decode_rows(in, rows, tails);
  return rows;
}

/// The journal repeats an edit that waited, with the decision on it.
std::vector<SavedRow> received_in(std::string_view bytes, std::string& tails) {
  std::vector<SavedRow> rows = rows_in(bytes, tails);
  std::erase_if(rows, [](const SavedRow& saved) { return saved.since > saved.row.seq; });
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
  for (std::string_view* rows : {&received_, &earlier_, &lots_, &breaks_}) codec.text(*rows);
}

Published::Published(std::string_view encoded) : bytes(encoded) {
  Decoder in(bytes);
  layout(in);
}

void Published::for_each_change(TakeChange take) const {
  std::array<std::string, 2> tails;
  const std::vector<SavedRow> received = received_in(received_, tails[0]);
  const std::vector<SavedRow> earlier = rows_in(earlier_, tails[1]);
  std::size_t next_own = 0;
  std::size_t next_earlier = 0;
  const SavedRow* saved = nullptr;
  Seq seq = 0;
  Decoder in(lots_);
  const auto read = [&](std::uint64_t marks) {
    if ((marks & kEarlierRow) != 0) saved = &earlier.at(next_earlier++);
    while ((marks & kOwnRow) != 0 && (saved = &received.at(next_own))->row.seq < seq) ++next_own;
    if (saved == nullptr) throw StoreError("a published lot has no row");
    TradeView row = unpack(saved->row, saved->key);
    make_unmatched(read_lot(in, saved->row, marks), row);
    return row;
  };
  while (!in.done()) {
    const std::uint64_t step = in.next();
    seq += step >> 1;
    const std::uint64_t marks = in.next();
    const TradeView first = read(marks);
    if ((step & 1) != 0) {
      const TradeView second = read(in.next());
      take(seq, &first, &second);
    } else {
      (marks & kIsAfter) != 0 ? take(seq, nullptr, &first) : take(seq, &first, nullptr);
    }
  }
}

void Published::for_each_seq(absl::FunctionRef<void(Seq)> take) const {
  Decoder in(lots_);
  Decimal figure;
  for (Seq seq = 0; !in.done(); take(seq)) {
    const std::uint64_t step = in.next();
    seq += step >> 1;
    for (std::uint64_t lots = 1 + (step & 1); lots > 0; --lots) {
      for (int figures = std::popcount(in.next() / kFigureMark); figures > 0; --figures) in.decimal(figure);
    }
  }
}

std::vector<BreakChange> Published::break_changes() const {
  std::vector<BreakChange> changes;
  Decoder in(breaks_);
  breaks_layout(in, changes);
  return changes;
}

void Published::for_each_received(absl::FunctionRef<void(Seq, const TradeView&)> take) const {
  std::string tails;
  for (const SavedRow& saved : received_in(received_, tails))
    take(saved.row.seq, unpack(saved.row, saved.key));
}

Publisher::Publisher(Core& core) : version_(core.version()), unmatched_(count_unmatched(core)) {
  core.announcer.keep_changes();
}

std::string Publisher::take(Core& core, std::int64_t time, std::string_view journalled) {
  const DailyTable& daily = core.daily();
  for (Encoder* part : {&received_, &earlier_, &lots_}) part->bytes.clear();
  SavedRow saved;
  const auto add_row = [&](Slot slot) {
    save_row(daily, slot, saved);
    rows_.add(saved);
  };
  if (journalled.empty()) {
    daily.for_each_received(version_, core.version(), add_row);
    rows_.finish(received_);
  }

  Seq last_seq = 0;
  std::deque<std::string> tails;
  ChangeLog& changes = core.announcer.keep_changes();
  changes.net_unmatched(daily, [&](Seq seq, const Lot* before, const Lot* after) {
    lots_.number((seq - std::exchange(last_seq, seq)) << 1 |
                 static_cast<Seq>(before != nullptr && after != nullptr));
    for (const Lot* lot : {before, after}) {
      if (lot == nullptr) continue;
      std::uint32_t marks = lot == after ? kIsAfter : 0U;
      const bool is_moved = lot->moved_by != kNoSlot;
      if (!is_moved && seq > version_ && daily.slot_of(seq) == lot->slot) {
        marks |= kOwnRow;
      } else if (is_moved || lot == before || before == nullptr || before->slot != lot->slot ||
                 before->moved_by != kNoSlot) {
        marks |= kEarlierRow;
        save_lot_row(daily, *lot, saved, tails);
        rows_.add(saved);
      }
      write_lot(*lot, is_moved ? saved.row : daily[lot->slot], marks, lots_);
      lot == after ? ++unmatched_.rows : --unmatched_.rows;
      if (lot->closing) lot == after ? ++unmatched_.closes : --unmatched_.closes;
    }
  });
  rows_.finish(earlier_);

  Published batch;
  batch.after = std::exchange(version_, core.version());
  batch.version = version_;
  batch.time = time;
  batch.unmatched = unmatched_.rows;
  batch.match_dates = changes.match_dates();
  batch.received_ = journalled.empty() ? std::string_view(received_.bytes) : journalled;
  batch.earlier_ = earlier_.bytes;
  batch.lots_ = lots_.bytes;
  Encoder breaks;
  breaks_layout(breaks, break_changes);
  break_changes.clear();
  batch.breaks_ = breaks.bytes;
  Encoder out;
  out.bytes.reserve(batch.received_.size() + batch.earlier_.size() + batch.lots_.size() + 64);
  batch.layout(out);
  changes.clear();
  return std::move(out.bytes);
}

}  // namespace deltamatch
