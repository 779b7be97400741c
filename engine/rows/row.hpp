#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <utility>

#include "engine/rows/trade_view.hpp"
#include "values/arithmetic.hpp"
#include "values/packing.hpp"
#include "values/text.hpp"

namespace deltamatch {

/// The number of an (account, symbol, currency) in `BookKeys`.
using KeyId = std::uint32_t;

/// Where a row sits in the Daily Table's memory.
using Slot = std::uint32_t;

struct BookKey {
  std::string_view account, symbol, currency;
  friend auto operator<=>(const BookKey&, const BookKey&) = default;
};

using AccountTest = std::function<bool(std::string_view account)>;

/// A row's place in its book.
struct Place {
  std::int64_t time = std::numeric_limits<std::int64_t>::min();
  Seq seq = 0;

  [[nodiscard]] Place just_before() const {
    if (seq > 0) return {time, seq - 1};
    return time == Place().time ? *this : Place{time - 1, ~Seq{0}};
  }
  friend auto operator<=>(const Place&, const Place&) = default;
};

struct Figures {
  Decimal quantity, price, fee;
};

/// What kind of row it is, and which columns it gives.
struct Marks {
  Action action : 4;
  Side side : 2;
  Effect effect : 2;
  bool named_lot : 1;
  bool has_time : 1, has_date : 1, date_implied : 1;
  bool has_quantity : 1, has_price : 1, has_fee : 1, has_multiplier : 1;
  bool scaled : 1, wide : 1, extended : 1;
  /// These two are the Daily Table's own.
  bool has_long_figures : 1;
  std::uint8_t origin;
};

/// Marks as one word. Changing a mark in memory and then copying them all stalls.
inline std::uint32_t bits_of(const Marks& marks) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &marks, sizeof bits);
  return bits;
}
template <class Set>
std::uint32_t bits_with(Set set) {
  Marks marks;
  std::memset(&marks, 0, sizeof marks);
  set(marks);
  return bits_of(marks);
}
static_assert(sizeof(Marks) == 4);

/// A row on its way to or from the Daily Table, with all that matching an ordinary trade reads. The rest is
/// packed behind `tail`: the multiplier if `scaled`, the figures if `wide`, the id, and the rare columns if
/// `extended`.
struct Row : Marks {
  KeyId key;
  Seq seq;
  std::int64_t time;
  /// In units of 10^-9, unless one of them does not fit and the row is `wide`.
  std::int64_t quantity, price, fee;
  const char* tail;
  std::uint32_t line, source;
  std::int32_t date;

  [[nodiscard]] Place place() const { return {time, seq}; }

  [[nodiscard]] Decimal multiplier() const {
    const char* in = tail;
    return scaled ? take_bytes<Decimal>(in) : Decimal(1);
  }

  /// Zero for each that is absent.
  [[nodiscard]] Figures figures() const {
    const char* in = tail + (scaled ? sizeof(Decimal) : 0);
    return wide ? take_bytes<Figures>(in) : Figures{widen<9>(quantity), widen<9>(price), widen<9>(fee)};
  }

  [[nodiscard]] std::string_view id() const {
    const char* in = tail + (scaled ? sizeof(Decimal) : 0) + (wide ? sizeof(Figures) : 0);
    return take_text(in);
  }

  [[nodiscard]] std::string_view tail_bytes() const {
    return {tail, extended ? end_of_extension(id().end()) : id().end()};
  }

 private:
  static const char* end_of_extension(const char* start);
};

/// The latest time and the latest trade date among some rows.
struct Horizon {
  std::int64_t time = std::numeric_limits<std::int64_t>::min();
  std::int64_t date = std::numeric_limits<std::int64_t>::min();

  void include(const Horizon& other) { *this = {std::max(time, other.time), std::max(date, other.date)}; }
  [[nodiscard]] bool reaches(const Row& row) const {
    return (row.has_time && row.time <= time) || (row.has_date && row.date <= date);
  }
  /// The last place at this time.
  [[nodiscard]] Place end() const { return time == Place().time ? Place() : Place{time, ~Seq{0}}; }
};

/// Enough room for the tail of `trade`.
inline std::size_t tail_bound(const TradeView& trade) {
  std::size_t size = 4 * sizeof(Decimal) + 3 * kMaxVarintSize + trade.id.size() + trade.attributes.size();
  for_each_column<column::kRare>([&](auto column) {
    size += sizeof column.in(trade);
    if constexpr (requires { column.in(trade).size(); }) size += column.in(trade).size();
  });
  return size;
}

/// What follows the id of an `extended` row: which rare columns it gives, their values, and its attributes.
void put_extension(const TradeView& trade, char*& out);
void take_extension(const char*& in, TradeView& trade);

/// Writes the tail at `out`. The row's `seq`, `key`, `line` and `source` are left at zero.
inline void pack(const TradeView& trade, Row& row, char*& out) {
  const auto nanos = [](const std::optional<Decimal>& figure) { return figure ? narrow<9>(*figure) : 0; };
  const auto quantity = nanos(trade.quantity);
  const auto price = nanos(trade.price);
  const auto fee = nanos(trade.fee);
  const bool wide = !quantity || !price || !fee;
  const bool scaled = trade.multiplier && *trade.multiplier != 1;
  bool extended = !trade.attributes.empty();
  for_each_column<column::kRare>([&](auto column) { extended |= is_given(column.in(trade)); });
  row = Row{{.action = trade.action,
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
             .has_long_figures = false,
             .origin = 0},
            0,
            0,
            trade.time.value_or(Time()).time_since_epoch().count(),
            quantity.value_or(0),
            price.value_or(0),
            fee.value_or(0),
            out,
            0,
            0,
            static_cast<std::int32_t>(day_number(trade.trade_date.value_or(Date())))};
  char* cursor = out;
  if (scaled) put_bytes(cursor, trade.multiplier.value_or(1));
  if (wide)
    put_bytes(cursor, Figures{trade.quantity.value_or(0), trade.price.value_or(0), trade.fee.value_or(0)});
  put_text(cursor, trade.id);
  out = cursor;
  if (extended) put_extension(trade, out);
}

inline TradeView unpack(const Row& row, const BookKey& key) {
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

inline void put_key(char*& out, const BookKey& key) {
  put_text(out, key.account);
  put_text(out, key.symbol);
  put_text(out, key.currency);
}

inline BookKey take_key(const char*& in) {
  return {take_text(in), take_text(in), take_text(in)};
}

/// For tables in memory. It is of the parts, since reading bytes back just after packing them stalls.
template <class Load = LoadExactly>
std::uint64_t hash_key(const BookKey& key) {
  return fold_text<Load>(key.currency, fold_text<Load>(key.symbol, fold_text<Load>(key.account, 0)));
}

inline std::size_t key_bound(const BookKey& key) {
  return 3 * kMaxVarintSize + key.account.size() + key.symbol.size() + key.currency.size();
}

}  // namespace deltamatch
