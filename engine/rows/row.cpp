#include "engine/rows/row.hpp"

namespace deltamatch {
namespace {

enum Mark : std::uint8_t { kCorrection = 1, kWholeRow = 2, kCarried = 4, kRatio = 8 };

std::uint8_t marks_of(const TradeView& trade) {
  return static_cast<std::uint8_t>((trade.correction ? kCorrection : 0) | (trade.whole_row ? kWholeRow : 0) |
                                   (trade.original_quantity ? kCarried : 0) | (trade.ratio ? kRatio : 0));
}

[[gnu::noinline]] void put_extension(const TradeView& trade, char*& out) {
  put_bytes(out, marks_of(trade));
  if (trade.original_quantity) put_bytes(out, *trade.original_quantity);
  if (trade.ratio) put_bytes(out, *trade.ratio);
  for (const auto text : {trade.ref, trade.lot, trade.order, trade.alias, trade.attributes})
    put_text(out, text);
}

void take_extension(const char*& in, TradeView& trade) {
  const auto marks = take_bytes<std::uint8_t>(in);
  trade.correction = (marks & kCorrection) != 0;
  trade.whole_row = (marks & kWholeRow) != 0;
  if ((marks & kCarried) != 0) trade.original_quantity = take_bytes<Decimal>(in);
  if ((marks & kRatio) != 0) trade.ratio = take_bytes<Ratio>(in);
  for (auto* text : {&trade.ref, &trade.lot, &trade.order, &trade.alias, &trade.attributes})
    *text = take_text(in);
}

}  // namespace

[[gnu::noinline]] void put_plain_extension(std::string_view order, std::string_view attributes, char*& out) {
  put_bytes(out, std::uint8_t{0});
  for (const std::string_view text : {{}, {}, order, {}, attributes}) put_text(out, text);
}

std::size_t extension_figures_size(char marks) {
  return ((marks & kCarried) != 0 ? sizeof(Decimal) : 0) + ((marks & kRatio) != 0 ? sizeof(Ratio) : 0);
}

const char* Row::end_of_extension() const {
  const char* end = id().end();
  TradeView rest;
  take_extension(end, rest);
  return end;
}

void pack(const TradeView& trade, Row& row, char*& out) {
  const auto nanos = [](const std::optional<Decimal>& figure) { return figure ? narrow<9>(*figure) : 0; };
  const auto quantity = nanos(trade.quantity);
  const auto price = nanos(trade.price);
  const auto fee = nanos(trade.fee);
  const bool wide = !quantity || !price || !fee;
  const bool scaled = trade.multiplier && *trade.multiplier != 1;
  const bool extended = (marks_of(trade) | trade.ref.size() | trade.lot.size() | trade.order.size() |
                         trade.alias.size() | trade.attributes.size()) != 0;
  row = Row{.seq = 0,
            .time = trade.time.value_or(Time()).time_since_epoch().count(),
            .quantity = quantity.value_or(0),
            .price = price.value_or(0),
            .fee = fee.value_or(0),
            .tail = out,
            .key = 0,
            .line = 0,
            .action = trade.action,
            .side = trade.side,
            .effect = trade.effect,
            .named_lot = !trade.lot.empty(),
            .has_time = trade.time.has_value(),
            .has_date = trade.trade_date.has_value(),
            .date_implied = trade.date_implied,
            .has_quantity = trade.quantity.has_value(),
            .has_price = trade.price.has_value(),
            .has_fee = trade.fee.has_value(),
            .has_multiplier = trade.multiplier.has_value(),
            .scaled = scaled,
            .wide = wide,
            .extended = extended,
            .date = trade.trade_date.value_or(Date()).time_since_epoch().count(),
            .source = 0};
  char* cursor = out;
  if (scaled) put_bytes(cursor, trade.multiplier.value_or(1));
  if (wide)
    put_bytes(cursor, Figures{trade.quantity.value_or(0), trade.price.value_or(0), trade.fee.value_or(0)});
  put_text(cursor, trade.id);
  if (extended) put_extension(trade, cursor);
  out = cursor;
}

TradeView unpack(const Row& row, const BookKey& key) {
  TradeView trade;
  trade.action = row.action;
  trade.side = row.side;
  trade.effect = row.effect;
  trade.date_implied = row.date_implied;
  if (row.has_time) trade.time = time_from(row.time);
  if (row.has_date) trade.trade_date = date_from(row.date);
  trade.id = row.id();
  trade.account = key.account;
  trade.symbol = key.symbol;
  trade.currency = key.currency;
  const Figures figures = row.figures();
  if (row.has_quantity) trade.quantity = figures.quantity;
  if (row.has_price) trade.price = figures.price;
  if (row.has_fee) trade.fee = figures.fee;
  if (row.has_multiplier) trade.multiplier = row.multiplier();
  if (row.extended) {
    const char* in = trade.id.end();
    take_extension(in, trade);
  }
  return trade;
}

}  // namespace deltamatch
