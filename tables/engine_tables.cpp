#include "tables/engine_tables.hpp"

#include "deltamatch/reading.hpp"
#include "engine/queries.hpp"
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
  write_unmatched_row(daily[lot.slot].seq, unmatched_view(lot, daily), daily.attributes.size(), out);
}

void write_unmatched(const Core& core, std::span<const KeyId> books, RowWriter& out,
                     const RowDone& row_done) {
  // A lot, its row and its text are three cache misses in a chain. Taken a step at a time for many lots, they
  // overlap.
  const DailyTable& daily = core.daily();
  std::vector<Lot> lots;
  for (const KeyId key : books) {
    const std::size_t known = lots.size();
    core.delta().book(key)->append_lots(daily, lots);
    for (const Lot& lot : std::span(lots).subspan(known)) prefetch(&daily[lot.slot]);
  }
  for (const Lot& lot : lots) {
    prefetch(daily[lot.slot].tail);
    daily.keys.prefetch(daily[lot.slot].key);
  }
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
                     for (const KeyId key : books_in(part)) rows += core.delta().book(key)->unmatched_count();
                     return rows;
                   },
                   [&core, books_in](std::size_t part, RowWriter& out, const RowDone& row_done) {
                     write_unmatched(core, books_in(part), out, row_done);
                   }});
}

/// Of the first of `books`; the others are to follow.
void write_matches(const Core& core, std::span<const KeyId> books, const std::optional<std::set<Date>>& dates,
                   RowWriter& out, const RowDone& row_done) {
  const DailyTable& daily = core.daily();
  if (books.size() > 2) {
    core.delta().book(books[2])->prefetch_slots();
    core.delta().book(books[1])->prefetch_rows(daily);
    daily.keys.prefetch(books[1]);
  }
  RowWriter::Repeated key;
  core.delta().book(books[0])->for_each_match(
      daily, [&](const Pairing& match) __attribute__((flatten)) {
        const Row& open = daily[match.open];
        const Row& close = daily[match.close];
        if (dates && !dates->empty() && !dates->contains(date_from(close.date))) return;
        out.repeat(key, [&] { write_key(daily.keys[books[0]], out); });
        out.word(match.open_side == Side::kBuy ? "long" : "short");
        out.decimal(match.quantity);
        out.text(open.id());
        out.text(close.id());
        out.time(time_of(open));
        out.time(time_of(close));
        out.decimal(match.open_price);
        out.decimal(match.close_price);
        out.decimal(match.fees);
        out.decimal(match.pnl);
        if (dates) out.date(date_from(close.date));
        out.end_row();
        row_done();
      });
}

Table positions_table(const Core& core, const Filter& filter) {
  return row_for_each(books_in_order(core, filter),
                      {"account", "symbol", "currency", "quantity", "cost", "lots", "realized_pnl",
                       "unmatched_close_quantity"},
                      [&core](KeyId key, RowWriter& out) {
                        const Position position = position_of(core, key);
                        write_key({position.account, position.symbol, position.currency}, out);
                        out.word(position.quantity.to_string());
                        out.word(position.cost.to_string());
                        out.count(position.lots);
                        out.word(position.realized_pnl.to_string());
                        out.word(position.unmatched_close_quantity.to_string());
                        out.end_row();
                      });
}

}  // namespace

Table engine_table(const Core& core, std::string_view name, const Filter& filter) {
  if (name == "unmatched") return unmatched_table(core, filter);
  if (name == "matches") return matches_table(core, filter, {});
  if (name == "positions") return positions_table(core, filter);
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
       [&core, books](std::size_t part) { return core.delta().book((*books)[part])->row_count(); },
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
    return std::pair(daily.keys[daily[lot.slot].key], daily[lot.slot].place());
  });
  return row_for_each(std::move(lots), unmatched_columns(names_in(daily.attributes)),
                      [&daily](const Lot& lot, RowWriter& out) { write_lot(daily, lot, out); });
}

}  // namespace deltamatch
