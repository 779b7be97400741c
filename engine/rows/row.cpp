#include "engine/rows/row.hpp"

namespace deltamatch {

void put_extension(const TradeView& trade, char*& out) {
  std::uint64_t given = 0;
  for_each_column<column::kRare>(
      [&, bit = 0](auto column) mutable { given |= std::uint64_t{is_given(column.in(trade))} << bit++; });
  char* cursor = out;
  put_varint(cursor, given);
  for_each_column<column::kRare>([&]<class Column>(Column column) {
    if (!is_given(column.in(trade))) return;
    if constexpr (std::is_same_v<typename Column::Value, std::string_view>) {
      put_text(cursor, column.in(trade));
    } else if constexpr (!std::is_same_v<typename Column::Value, bool>) {
      put_bytes(cursor, *column.in(trade));
    }
  });
  put_text(cursor, trade.attributes);
  out = cursor;
}

void take_extension(const char*& in, TradeView& trade) {
  std::uint64_t given = take_varint(in);
  for_each_column<column::kRare>([&]<class Column>(Column column) {
    using Value = typename Column::Value;
    if ((std::exchange(given, given >> 1) & 1) == 0) return;
    if constexpr (std::is_same_v<Value, std::string_view>) {
      column.in(trade) = take_text(in);
    } else if constexpr (std::is_same_v<Value, bool>) {
      column.in(trade) = true;
    } else {
      column.in(trade) = take_bytes<typename Value::value_type>(in);
    }
  });
  trade.attributes = take_text(in);
}

const char* Row::end_of_extension(const char* start) {
  TradeView rest;
  take_extension(start, rest);
  return start;
}

}  // namespace deltamatch
