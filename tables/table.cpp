#include "tables/table.hpp"

#include "deltamatch/replay.hpp"

#include "engine/queries.hpp"
#include "tables/break_tables.hpp"
#include "tables/trade_rows.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kBooksPerPart = 32;

std::size_t one_row(std::size_t /*part*/) {
  return 1;
}

void write_key(const BookKey& key, RowWriter& out) {
  out.text(key.account);
  out.text(key.symbol);
  out.text(key.currency);
}

void write_reject(const Reject& reject, RowWriter& out) {
  out.text(reject.file);
  out.count(reject.line);
  for (const auto* cell : {&reject.column, &reject.value, &reject.reason, &reject.text}) out.text(*cell);
}

}  // namespace

EngineTables::EngineTables(const Core& core, Filter filter)
    : core_(core), daily_(core.daily()), filter_(std::move(filter)), books_(books_in_order(core, filter_)) {}

Table EngineTables::make(std::string_view name) const {
  if (name == "unmatched") return unmatched();
  if (name == "matches") return matches({});
  if (name == "positions") return positions();
  return received(name == "daily" ? daily_rows(core_, filter_) : pending_rows(core_, filter_));
}

Table EngineTables::unmatched() const {
  return {unmatched_columns(names_in(daily_.attributes)), (books_.size() + kBooksPerPart - 1) / kBooksPerPart,
          [this](std::size_t part) {
            std::size_t rows = 0;
            for (const KeyId key : books_of(part)) rows += core_.delta().book(key)->unmatched_count();
            return rows;
          },
          [this](std::size_t part, RowWriter& out, const RowDone& row_done) {
            write_unmatched(books_of(part), out, row_done);
          }};
}

Table unmatched_among(const Core& core, const Filter& filter, const absl::flat_hash_set<Seq>& seqs) {
  std::vector<Lot> lots;
  for_each_unmatched(core, filter, [&](Seq seq, const Lot& lot) {
    if (seqs.contains(seq)) lots.push_back(lot);
  });
  const DailyTable& daily = core.daily();
  std::ranges::sort(lots, {}, [&](const Lot& lot) {
    return std::pair(daily.keys[daily[lot.slot].key], daily[lot.slot].place());
  });
  return {unmatched_columns(names_in(daily.attributes)), lots.size(), one_row,
          [&daily, lots](std::size_t part, RowWriter& out, const RowDone& /*row_done*/) {
            write_unmatched_row(daily[lots[part].slot].seq, unmatched_view(lots[part], daily),
                                daily.attributes.size(), out);
          }};
}

std::span<const KeyId> EngineTables::books_of(std::size_t part) const {
  const auto rest = std::span(books_).subspan(part * kBooksPerPart);
  return rest.first(std::min(rest.size(), kBooksPerPart));
}

void EngineTables::write_unmatched(std::span<const KeyId> books, RowWriter& out,
                                   const RowDone& row_done) const {
  // A lot, its row and its text are three cache misses in a chain. Taken a step at a time for many lots, they
  // overlap.
  std::vector<Lot> lots;
  for (const KeyId key : books) {
    const std::size_t known = lots.size();
    core_.delta().book(key)->append_lots(daily_, lots);
    for (const Lot& lot : std::span(lots).subspan(known)) prefetch(&daily_[lot.slot]);
  }
  for (const Lot& lot : lots) {
    prefetch(daily_[lot.slot].tail);
    daily_.keys.prefetch(daily_[lot.slot].key);
  }
  for (const Lot& lot : lots) {
    write_unmatched_row(daily_[lot.slot].seq, unmatched_view(lot, daily_), daily_.attributes.size(), out);
    row_done();
  }
}

Table EngineTables::matches(const std::optional<TradeDates>& dates) const {
  std::vector<std::string> columns{"account",     "symbol",   "currency",  "direction",  "quantity",
                                   "open_id",     "close_id", "open_time", "close_time", "open_price",
                                   "close_price", "fees",     "pnl"};
  if (dates) columns.emplace_back("trade_date");
  return {std::move(columns), books_.size(), [this](std::size_t part) { return book(part).row_count(); },
          [this, dates](std::size_t part, RowWriter& out, const RowDone& row_done) {
            if (part + 2 < books_.size()) {
              book(part + 2).prefetch_slots();
              book(part + 1).prefetch_rows(daily_);
              daily_.keys.prefetch(books_[part + 1]);
            }
            RowWriter::Repeated key;
            book(part).for_each_match(
                daily_, [&](const Pairing& match) __attribute__((flatten)) {
                  const Row& open = daily_[match.open];
                  const Row& close = daily_[match.close];
                  if (dates && !dates->empty() && !dates->contains(close.date)) return;
                  out.repeat(key, [&] { write_key(daily_.keys[books_[part]], out); });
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
                  if (dates) out.date(Date(std::chrono::days(close.date)));
                  out.end_row();
                  row_done();
                });
          }};
}

Table EngineTables::positions() const {
  return {{"account", "symbol", "currency", "quantity", "cost", "lots", "realized_pnl",
           "unmatched_close_quantity"},
          books_.size(),
          one_row,
          [this](std::size_t part, RowWriter& out, const RowDone& /*row_done*/) {
            const Position position = position_of(core_, books_[part]);
            write_key({position.account, position.symbol, position.currency}, out);
            out.word(position.quantity.to_string());
            out.word(position.cost.to_string());
            out.count(position.lots);
            out.word(position.realized_pnl.to_string());
            out.word(position.unmatched_close_quantity.to_string());
            out.end_row();
          }};
}

Table EngineTables::received(std::vector<Slot> slots) const {
  const std::size_t count = slots.size();
  return {daily_columns(names_in(daily_.attributes)), count, one_row,
          [this, slots = std::move(slots)](std::size_t part, RowWriter& out, const RowDone& /*row_done*/) {
            write_daily_row(daily_[slots[part]].seq, daily_.view(slots[part]), daily_.attributes.size(), out);
          }};
}

Table rejects_table(const std::vector<Reject>& rejects) {
  return {{"file", "line", "column", "value", "reason", "text"},
          rejects.size(),
          one_row,
          [&rejects](std::size_t part, RowWriter& out, const RowDone& /*row_done*/) {
            write_reject(rejects[part], out);
            out.end_row();
          }};
}

Table rejects_table(const std::vector<KeptReject>& rejects) {
  return {{"file", "line", "column", "value", "reason", "text", "version", "time"},
          rejects.size(),
          one_row,
          [&rejects](std::size_t part, RowWriter& out, const RowDone& /*row_done*/) {
            write_reject(rejects[part].reject, out);
            out.count(rejects[part].version);
            out.time(Time(std::chrono::nanoseconds(rejects[part].time)));
            out.end_row();
          }};
}

void require_applicable(std::string_view name, const Filter& filter, const When& when) {
  const bool has_books = name != "rejects" && name != "resolutions";
  if (!has_books && (!filter.account.empty() || !filter.symbol.empty()))
    throw InputError(std::string(name) + " have no account or symbol to filter by");
  if (when.until && (!has_books || name == "breaks" || name == "statements"))
    throw InputError(std::string(name) + " cannot be cut at a trade time");
}

StoredTable::StoredTable(Reader& reader, std::string_view name, const Filter& filter) {
  if (name == "rejects") {
    rejects_ = reader.stored.rejects(reader.version);
    table = rejects_table(rejects_);
  } else if (name == "breaks") {
    keep_only(filter, breaks_ = reader.breaks());
    table = breaks_table(breaks_, true);
  } else if (name == "statements") {
    table = tables_.emplace(statements_.emplace(reader.stored, reader.version).theirs, filter).make("daily");
  } else if (name == "resolutions") {
    statements_.emplace(reader.stored, reader.version);
    table = resolutions_table(statements_->resolutions,
                              statements_->resolved_rows(core_of(reader.engine_for("daily", {}))));
  } else {
    table = tables_.emplace(core_of(reader.engine_for(name, filter)), filter).make(name);
  }
}

}  // namespace deltamatch
