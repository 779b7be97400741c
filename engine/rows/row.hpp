#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>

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

/// A row in one cache line, which holds all that matching an ordinary trade reads. The rest is packed
/// behind `tail`: the multiplier if `scaled`, the figures if `wide`, the id, and rarer fields if `extended`.
struct alignas(64) Row {
  Seq seq;
  std::int64_t time;
  /// In units of 10^-9, unless one of them does not fit and the row is `wide`.
  std::int64_t quantity, price, fee;
  const char* tail;
  KeyId key;
  std::uint32_t line;
  Action action : 3;
  Side side : 2;
  Effect effect : 2;
  bool named_lot : 1;
  bool has_time : 1, has_date : 1, date_implied : 1;
  bool has_quantity : 1, has_price : 1, has_fee : 1, has_multiplier : 1;
  bool scaled : 1, wide : 1, extended : 1;
  std::int64_t date : 19;
  std::uint64_t source : 27;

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
    return {tail, extended ? end_of_extension() : id().end()};
  }
  [[nodiscard]] const char* end_of_extension() const;
};
static_assert(sizeof(Row) == 64);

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
  constexpr std::size_t kFixed = 7 * sizeof(Decimal) + 6 * kMaxVarintSize + 1;
  return kFixed + trade.id.size() + trade.ref.size() + trade.lot.size() + trade.order.size() +
         trade.alias.size() + trade.attributes.size();
}

/// Writes the tail at `out`. The row's `seq`, `key`, `line` and `source` are left at zero.
void pack(const TradeView& trade, Row& row, char*& out);

/// What follows the id of an `extended` row that has no other rare field.
void put_plain_extension(std::string_view order, std::string_view attributes, char*& out);

/// How many bytes of figures follow the first byte of an extension.
std::size_t extension_figures_size(char marks);

TradeView unpack(const Row& row, const BookKey& key);

inline void put_key(char*& out, const BookKey& key) {
  put_text(out, key.account);
  put_text(out, key.symbol);
  put_text(out, key.currency);
}

inline BookKey take_key(const char*& in) {
  return {take_text(in), take_text(in), take_text(in)};
}

/// For tables in memory. It is of the parts, since reading bytes back just after packing them stalls.
inline std::uint64_t hash_key(const BookKey& key) {
  return fold_text(key.currency, fold_text(key.symbol, fold_text(key.account, 0)));
}

inline std::size_t key_bound(const BookKey& key) {
  return 3 * kMaxVarintSize + key.account.size() + key.symbol.size() + key.currency.size();
}

}  // namespace deltamatch
