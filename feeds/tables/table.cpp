#include "feeds/tables/table.hpp"

#include "engine/queries.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kBooksPerPart = 32;

std::size_t one_row(std::size_t /*part*/) {
  return 1;
}

std::vector<std::string> with_attributes(std::vector<std::string> columns, const DailyTable& daily) {
  for (std::size_t column = 0; column < daily.attributes.size(); ++column)
    columns.push_back(daily.attributes[column]);
  return columns;
}

void write_key(const BookKey& key, RowWriter& out) {
  out.text(key.account);
  out.text(key.symbol);
  out.text(key.currency);
}

/// The columns from `time` to `order`, which both tables of trades have.
void write_fields(const TradeView& row, RowWriter& out) {
  out.time(row.time);
  out.date(row.stated_date());
  write_key({row.account, row.symbol, row.currency}, out);
  out.word(to_string(row.side));
  for (const auto* figure : {&row.quantity, &row.price, &row.fee, &row.multiplier}) out.decimal(*figure);
  out.word(to_string(row.effect));
  out.text(row.lot);
  out.text(row.order);
}

void end_with_attributes(const TradeView& row, const DailyTable& daily, RowWriter& out) {
  absl::InlinedVector<std::string_view, 32> values(daily.attributes.size());
  for_each_attribute(row.attributes,
                     [&](AttributeColumn column, std::string_view value) { values[column] = value; });
  for (const std::string_view value : values) out.text(value);
  out.end_row();
}

}  // namespace

EngineTables::EngineTables(const Core& core, Filter filter)
    : core_(core), daily_(core.daily()), filter_(std::move(filter)), books_(books_in_order(core, filter_)) {}

Table EngineTables::make(std::string_view name) const {
  if (name == "unmatched") return unmatched();
  if (name == "matches") return matches();
  if (name == "positions") return positions();
  return received(name == "daily" ? daily_rows(core_, filter_) : pending_rows(core_, filter_));
}

Table EngineTables::unmatched() const {
  return {
      with_attributes({"seq", "id", "time", "trade_date", "account", "symbol", "currency", "side", "quantity",
                       "price", "fee", "multiplier", "effect", "lot", "order", "original_quantity"},
                      daily_),
      (books_.size() + kBooksPerPart - 1) / kBooksPerPart,
      [this](std::size_t part) {
        std::size_t rows = 0;
        for (const KeyId key : books_of(part)) rows += core_.delta().book(key)->unmatched_count();
        return rows;
      },
      [this](std::size_t part, RowWriter& out, const RowDone& row_done) {
        write_unmatched(books_of(part), out, row_done);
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
    const TradeView row = unmatched_view(lot, daily_);
    out.count(daily_[lot.slot].seq);
    out.text(row.id);
    write_fields(row, out);
    out.decimal(row.original_quantity);
    end_with_attributes(row, daily_, out);
    row_done();
  }
}

Table EngineTables::matches() const {
  return {{"account", "symbol", "currency", "direction", "quantity", "open_id", "close_id", "open_time",
           "close_time", "open_price", "close_price", "fees", "pnl"},
          books_.size(),
          [this](std::size_t part) { return book(part).row_count(); },
          [this](std::size_t part, RowWriter& out, const RowDone& row_done) {
            RowWriter::Repeated key;
            book(part).for_each_match(daily_, [&](const Pairing& match) {
              const Row& open = daily_[match.open];
              const Row& close = daily_[match.close];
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
  return {
      with_attributes({"seq", "action", "id", "ref", "time", "trade_date", "account", "symbol", "currency",
                       "side", "quantity", "price", "fee", "multiplier", "effect", "lot", "order", "ratio"},
                      daily_),
      count, one_row,
      [this, slots = std::move(slots)](std::size_t part, RowWriter& out, const RowDone& /*row_done*/) {
        const TradeView row = daily_.view(slots[part]);
        out.count(daily_[slots[part]].seq);
        out.word(to_string(row.action));
        out.text(row.id);
        out.text(row.ref);
        write_fields(row, out);
        out.word(row.ratio ? row.ratio->new_shares.to_string() + ':' + row.ratio->old_shares.to_string()
                           : "");
        end_with_attributes(row, daily_, out);
      }};
}

Table rejects_table(const std::vector<Reject>& rejects) {
  return {{"file", "line", "column", "value", "reason", "text"},
          rejects.size(),
          one_row,
          [&rejects](std::size_t part, RowWriter& out, const RowDone& /*row_done*/) {
            const Reject& reject = rejects[part];
            out.text(reject.file);
            out.count(reject.line);
            for (const auto* cell : {&reject.column, &reject.value, &reject.reason, &reject.text})
              out.text(*cell);
            out.end_row();
          }};
}

}  // namespace deltamatch
