#include "deltamatch/desk.hpp"
#include "store/format/desk_layouts.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

template <class Codec>
void wire_layout(Codec& codec, DeskOrder& order) {
  codec.number(order.kind);
  if (order.kind > DeskOrder::Kind::kSetCounterparties) Decoder::refuse();
  codec.list(order.breaks, [&](Seq& seq) { codec.number(seq); });
  for (auto* text : {&order.text, &order.counterparty, &order.author}) codec.text(*text);
  optional_layout(codec, order.seen_at, [&](Seq& version) { codec.number(version); });
  codec.count(order.date);
  codec.count(order.day_start);
  codec.count(order.day_end);
  texts_layout(codec, order.accounts);
  positions_layout(codec, order.positions);
  rules_layout(codec, order.rules);
  counterparties_layout(codec, order.counterparties);
}

template <class Codec>
void wire_layout(Codec& codec, StatementTerms& terms) {
  codec.text(terms.counterparty);
  codec.number(terms.replaces);
  optional_layout(codec, terms.date, [&](Date& date) { codec.count(date); });
  codec.list(terms.dates, [&](Date& date) { codec.count(date); });
  texts_layout(codec, terms.accounts);
}

template <class Value>
std::string encoded(Value value) {
  Encoder out;
  wire_layout(out, value);
  return std::move(out.bytes);
}

template <class Value>
void decode_whole(std::string_view bytes, Value& value) try {
  Decoder in(bytes);
  wire_layout(in, value);
  if (!in.done()) Decoder::refuse();
} catch (const StoreError&) {
  throw InputError("is not a message that this release knows");
}

}  // namespace

void set_day(DeskOrder& order, std::string_view name, std::string_view date, const ReadOptions& options) {
  if (date.empty())
    throw InputError(std::string(name) + ' ' + in_quotes(date) + ": must be a date, as 2026-03-02");
  order.date = read_date(name, date, options).value_or(Date());
  const auto end_of = [&](Date day) {
    return read_moment(name, to_string(day), {.timezone = options.timezone}).value_or(Time());
  };
  order.day_start = end_of(order.date - std::chrono::days(1)) + std::chrono::nanoseconds(1);
  order.day_end = end_of(order.date);
}

std::string to_wire(const DeskOrder& order) {
  return encoded(order);
}
std::string to_wire(const StatementTerms& terms) {
  return encoded(terms);
}
void from_wire(std::string_view bytes, DeskOrder& order) {
  decode_whole(bytes, order);
}
void from_wire(std::string_view bytes, StatementTerms& terms) {
  decode_whole(bytes, terms);
}

}  // namespace deltamatch
