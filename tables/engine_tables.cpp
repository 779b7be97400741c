#include "tables/engine_tables.hpp"

#include "deltamatch/reading.hpp"
#include "engine/queries.hpp"
#include "engine/warnings.hpp"
#include "tables/table_parts.hpp"
#include "tables/trade_rows.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kBooksPerPart = 32;

using Books = std::shared_ptr<const std::vector<KeyId>>;

Books books_of(const Core& core, const Filter& filter) {
  return std::make_shared<const std::vector<KeyId>>(books_in_order(core, filter));
}

void write_key(const BookKey& key, RowWriter& out) {
  out.text(key.account);
  out.text(key.symbol);
  out.text(key.currency);
}

void write_lot(const DailyTable& daily, const Lot& lot, RowWriter& out) {
  std::string attributes;
  write_unmatched_row(seq_of(lot, daily), unmatched_view(lot, daily, attributes), daily.attributes.size(),
                      out);
}

void write_unmatched(const Core& core, std::span<const KeyId> books, RowWriter& out,
                     const RowDone& row_done) {
  // A lot, its row and its text are three cache misses in a chain. Taken a step at a time for many lots, they
  // overlap.
  const DailyTable& daily = core.daily();
  std::vector<Lot> lots;
  const auto tail_of = [&](KeyId key) { return core.delta().book(key)->tail.rows_from_first_lot(); };
  for (const KeyId key : books) {
    prefetch(tail_of(key).data());
    daily.keys.prefetch(key);
  }
  for (const KeyId key : books) daily.look_at_first(tail_of(key));
  for (const KeyId key : books) daily.look_into_first(tail_of(key));
  for (const KeyId key : books) core.delta().book(key)->append_lots(daily, lots);
  for (const Lot& lot : lots) daily.prefetch_row(lot.slot);
  for (const Lot& lot : lots) daily.prefetch_tail(lot.slot);
  for (const Lot& lot : lots) {
    write_lot(daily, lot, out);
    row_done();
  }
}

Table unmatched_table(const Core& core, const Filter& filter) {
  const Books books = books_of(core, filter);
  const auto books_in = [books](std::size_t part) {
    const auto rest = std::span(*books).subspan(part * kBooksPerPart);
    return rest.first(std::min(rest.size(), kBooksPerPart));
  };
  return to_table({unmatched_columns(names_in(core.daily().attributes)),
                   (books->size() + kBooksPerPart - 1) / kBooksPerPart,
                   [&core, books_in](std::size_t part) {
                     std::size_t rows = 0;
                     for (const KeyId key : books_in(part)) core.delta().prefetch_book(key);
                     for (const KeyId key : books_in(part)) rows += core.delta().book(key)->unmatched_count();
                     return rows;
                   },
                   [&core, books_in](std::size_t part, RowWriter& out, const RowDone& row_done) {
                     write_unmatched(core, books_in(part), out, row_done);
                   }});
}

/// A book, its list of rows, a row and its tail are a chain of misses, so each is asked for a book sooner
/// than the next.
template <class RowsOf>
void look_at_next(const Core& core, std::span<const KeyId> books, RowsOf rows_of) {
  if (books.size() <= 4) return;
  const DeltaTable& delta = core.delta();
  delta.prefetch_book(books[4]);
  prefetch(rows_of(*delta.book(books[3])).data());
  core.daily().look_at_first(rows_of(*delta.book(books[2])));
  core.daily().look_into_first(rows_of(*delta.book(books[1])));
  core.daily().keys.prefetch(books[1]);
}

struct LegCells {
  void fill(const DailyTable& daily, Slot leg, Decimal at, TimeWriter& times) {
    const Row row = daily[leg];
    slot = leg;
    price = at;
    date = date_from(row.date);
    id = row.id();
    is_id_plain = RowWriter::is_plain(id);
    time_text.end_at(times.write(time_text.bytes.data(), time_of(row)));
    price_text.end_at(write_decimal(price_text.bytes.data(), price));
  }

  Slot slot = kNoSlot;
  Decimal price;
  Date date;
  std::string_view id;
  bool is_id_plain = false;
  RowWriter::Digits time_text, price_text;
};

/// Of the first of `books`; the others are to follow.
void write_matches(const Core& core, std::span<const KeyId> books, const std::optional<std::set<Date>>& dates,
                   RowWriter& out, const RowDone& row_done) {
  const DailyTable& daily = core.daily();
  look_at_next(core, books, [](const Book& book) { return book.rows(); });
  static constexpr std::array<RowWriter::Digits, 2> kDirections{{{{"short"}, 5}, {{"long"}, 4}}};
  RowWriter::Repeated key;
  TimeWriter times;
  // A trade is in two matches on average, one after the other, so its cells are kept from the first.
  std::array<LegCells, 2> legs;
  const auto leg_of_side = [&](Side side, Slot slot, Decimal price) -> const LegCells& {
    LegCells& leg = legs[static_cast<std::size_t>(side == Side::kBuy)];
    if (leg.slot != slot || leg.price != price) leg.fill(daily, slot, price, times);
    return leg;
  };
  const OnMatch write = [&](const Pairing& match) __attribute__((flatten)) {
    const bool is_long = match.open_side == Side::kBuy;
    const LegCells& open = leg_of_side(match.open_side, match.open, match.open_price);
    const LegCells& close = leg_of_side(is_long ? Side::kSell : Side::kBuy, match.close, match.close_price);
    if (dates && !dates->empty() && !dates->contains(close.date)) return;
    out.repeat(key, [&] { write_key(daily.keys[books[0]], out); });
    out.word(kDirections[static_cast<std::size_t>(is_long)]);
    out.decimal(match.quantity);
    for (const LegCells* leg : {&open, &close}) leg->is_id_plain ? out.word(leg->id) : out.text(leg->id);
    out.word(open.time_text);
    out.word(close.time_text);
    out.word(open.price_text);
    out.word(close.price_text);
    out.decimal(match.fees);
    out.decimal(match.pnl);
    if (dates) out.date(close.date);
    out.end_row();
    row_done();
  };
  core.delta().book(books[0])->replay(daily, {.on_match = &write});
}

void write_total(const Total& total, RowWriter& out) {
  const std::optional<Decimal> small = total.to_decimal();
  small ? out.decimal(*small) : out.word(total.to_string());
}

Table positions_table(const Core& core, const Filter& filter) {
  const Books books = books_of(core, filter);
  const auto write = [&core, books](std::size_t part, RowWriter& out, const RowDone& /*row_done*/) {
    look_at_next(core, std::span(*books).subspan(part),
                 [](const Book& book) { return book.tail.rows_from_first_lot(); });
    const Position position = position_of(core, (*books)[part]);
    write_key({position.account, position.symbol, position.currency}, out);
    write_total(position.quantity, out);
    write_total(position.cost, out);
    out.count(position.lots);
    write_total(position.realized_pnl, out);
    write_total(position.unmatched_close_quantity, out);
    out.end_row();
  };
  return to_table({{"account", "symbol", "currency", "quantity", "cost", "lots", "realized_pnl",
                    "unmatched_close_quantity"},
                   books->size(),
                   [](std::size_t /*part*/) { return 1; },
                   write});
}

}  // namespace

Table engine_table(const Core& core, std::string_view name, const Filter& filter) {
  if (name == "unmatched") return unmatched_table(core, filter);
  if (name == "matches") return matches_table(core, filter, {});
  if (name == "positions") return positions_table(core, filter);
  if (name == "warnings") return warnings_table(warnings_of(core, filter));
  if (name != "daily" && name != "pending")
    throw InputError("there is no table " + in_quotes(name) + " here");
  const DailyTable& daily = core.daily();
  return row_for_each(name == "daily" ? daily_rows(core, filter) : pending_rows(core, filter),
                      daily_columns(names_in(daily.attributes)), [&daily](Slot slot, RowWriter& out) {
                        write_daily_row(daily[slot].seq, daily.view(slot), daily.attributes.size(), out);
                      });
}

Table matches_table(const Core& core, const Filter& filter, const std::optional<std::set<Date>>& dates) {
  std::vector<std::string> columns{"account",     "symbol",   "currency",  "direction",  "quantity",
                                   "open_id",     "close_id", "open_time", "close_time", "open_price",
                                   "close_price", "fees",     "pnl"};
  if (dates) columns.emplace_back("trade_date");
  const Books books = books_of(core, filter);
  return to_table(
      {std::move(columns), books->size(),
       [&core, books](std::size_t part) { return core.delta().book((*books)[part])->rows().size(); },
       [&core, books, dates](std::size_t part, RowWriter& out, const RowDone& row_done) {
         write_matches(core, std::span(*books).subspan(part), dates, out, row_done);
       }});
}

Table unmatched_among(const Core& core, const Filter& filter, const std::set<Seq>& seqs) {
  std::vector<Lot> lots;
  for_each_unmatched(core, filter, [&](Seq seq, const Lot& lot) {
    if (seqs.contains(seq)) lots.push_back(lot);
  });
  const DailyTable& daily = core.daily();
  std::ranges::sort(lots, {}, [&](const Lot& lot) {
    return std::tuple(daily.keys[book_of(lot, daily)], daily.place(lot.slot), seq_of(lot, daily));
  });
  return row_for_each(std::move(lots), unmatched_columns(names_in(daily.attributes)),
                      [&daily](const Lot& lot, RowWriter& out) { write_lot(daily, lot, out); });
}

}  // namespace deltamatch
