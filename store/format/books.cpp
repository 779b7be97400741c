#include "store/format/books.hpp"

#include <algorithm>

#include "engine/history/saving.hpp"
#include "store/format/row_codec.hpp"

namespace deltamatch {
namespace {

/// Books and lots, counted together.
constexpr std::size_t kBlockItems = 512;
constexpr unsigned kHasMagnification = 1;
constexpr unsigned kHasMultipliers = 2;
constexpr unsigned kHasEvents = 4;
constexpr unsigned kHasPast = 8;

template <class Codec, class Book>
void book_layout(Codec& codec, Book& book) {
  for (auto* part : {&book.key.account, &book.key.symbol, &book.key.currency}) codec.text(*part);
  auto& terms = book.terms;
  codec.decimal(terms.multiplier);
  for (auto* bound : {&terms.turnover.quantity, &terms.turnover.amount, &terms.turnover.highest_price,
                      &terms.turnover.highest_multiplier}) {
    codec.number(*bound);
  }
  codec.number(terms.trades);
  codec.number(terms.trades_with_currency);
  codec.number(book.is_book);
  for (auto* place : {&book.last, &book.opened}) {
    codec.number(place->time);
    codec.number(place->seq);
  }
  codec.list(book.state.lots, [&](auto& lot) {
    for (auto* figure : {&lot.quantity, &lot.price, &lot.fee, &lot.original_quantity}) codec.decimal(*figure);
    codec.number(lot.closing);
    codec.number(lot.fee_known);
  });
}

template <class Codec, class Scope>
void magnification_layout(Codec& codec, Scope& scope) {
  codec.decimal(scope.quantity);
  codec.decimal(scope.price);
  codec.number(scope.highest_expiry_price);
}

template <class Codec, class Range>
void multipliers_layout(Codec& codec, Range& range) {
  codec.decimal(range.lowest);
  codec.decimal(range.highest);
}

template <class Codec, class State>
void events_layout(Codec& codec, State& state) {
  codec.number(state.events.is_reshaped);
  for (auto& lot : state.lots) codec.number(lot.seq);
  codec.list(state.events.taken, [&](auto& event) {
    codec.number(event.date);
    codec.number(event.child);
    for (auto* figure :
         {&event.ratio.new_shares, &event.ratio.old_shares, &event.held, &event.removed, &event.added})
      codec.decimal(*figure);
  });
}

void encode(const SavedBook& book, Encoder& out) {
  book_layout(out, book);
  // The low half is taken as signed, so that a small loss is as short as a small gain.
  const auto low = static_cast<Int128>(book.state.realized.low());
  out.decimal(Decimal::from_units(low));
  out.decimal(Decimal::from_units(book.state.realized.high() + static_cast<int>(low < 0)));
  const bool has_events = book.state.events.is_reshaped || !book.state.events.taken.empty();
  out.number((book.magnification ? kHasMagnification : 0U) | (book.mixed_multipliers ? kHasMultipliers : 0U) |
             (has_events ? kHasEvents : 0U) | (book.past != 0 ? kHasPast : 0U));
  if (book.magnification) magnification_layout(out, *book.magnification);
  if (book.mixed_multipliers) multipliers_layout(out, *book.mixed_multipliers);
  if (has_events) events_layout(out, book.state);
  if (book.past != 0) out.number(book.past);
}

void decode(Decoder& in, SavedBook& book) {
  book_layout(in, book);
  Decimal low;
  Decimal high;
  in.decimal(low);
  in.decimal(high);
  book.state.realized = {high.units() - static_cast<int>(low < 0), static_cast<UInt128>(low.units())};
  book.magnification.reset();
  book.mixed_multipliers.reset();
  const std::uint64_t marks = in.next();
  if ((marks & kHasMagnification) != 0) magnification_layout(in, book.magnification.emplace());
  if ((marks & kHasMultipliers) != 0) multipliers_layout(in, book.mixed_multipliers.emplace());
  book.state.events = {};
  if ((marks & kHasEvents) != 0) events_layout(in, book.state);
  book.past = 0;
  if ((marks & kHasPast) != 0) in.number(book.past);
}

void read_block(FrameReader& file, const BlockRef& block, SavedBooks::Take take) {
  const std::string bytes = file.read_compressed(block.offset);
  Decoder in(bytes);
  std::vector<SavedRow> rows;
  std::string tails;
  decode_rows(in, rows, tails);
  SavedBook book;
  for (std::size_t next = 0; !in.done();) {
    decode(in, book);
    book.rows.clear();
    for (Lot& lot : book.state.lots) {
      const Row& row = book.rows.emplace_back(rows.at(next++)).row;
      lot.side = row.side;
      lot.multiplier = row.multiplier();
    }
    take(book);
  }
}

}  // namespace

SavedBooks SavedBooks::write(const Core& core, FrameWriter& file) {
  SavedBooks saved;
  RowEncoder rows;
  Encoder books;
  std::size_t items = 0;
  const auto flush = [&] {
    Encoder block;
    rows.finish(block);
    block.bytes += std::exchange(books.bytes, {});
    items = 0;
    return file.add_compressed(block.bytes);
  };
  save_books(core, [&](const SavedBook& book) {
    if (items == 0) saved.blocks.push_back(BlockRef::starting_with(book.key));
    encode(book, books);
    for (const SavedRow& row : book.rows) rows.add(row);
    items += 1 + book.rows.size();
    if (items >= kBlockItems) saved.blocks.back().offset = flush();
  });
  if (items > 0) saved.blocks.back().offset = flush();
  for (const SavedRow& edit : save_pending(core)) rows.add(edit);
  saved.pending = flush();
  return saved;
}

SavedBooks SavedBooks::copy(FrameReader& from, FrameWriter& to) const {
  SavedBooks copied = *this;
  for (BlockRef& block : copied.blocks) block.offset = to.add(from.read(block.offset));
  copied.pending = to.add(from.read(pending));
  return copied;
}

void SavedBooks::for_each(FrameReader& file, Take take) const {
  for (const BlockRef& block : blocks) read_block(file, block, take);
}

void SavedBooks::restore(FrameReader& file, Core& core) const {
  const std::string bytes = file.read_compressed(pending);
  Decoder in(bytes);
  std::vector<SavedRow> edits;
  std::string tails;
  decode_rows(in, edits, tails);
  for (const SavedRow& edit : edits) core.playback.restore_pending(edit);
  for_each(file, [&](const SavedBook& book) { core.playback.restore(book); });
}

bool SavedBooks::find(FrameReader& file, const BookKey& key, Take take) const {
  const auto after = std::ranges::upper_bound(blocks, key, {}, &BlockRef::key);
  bool found = false;
  if (after == blocks.begin()) return found;
  read_block(file, *(after - 1), [&](const SavedBook& book) {
    if (book.key != key || !book.is_book) return;
    found = true;
    take(book);
  });
  return found;
}

}  // namespace deltamatch
