#pragma once

#include <simdjson.h>

#include <algorithm>
#include <array>

#include "tables/row_writer.hpp"

/// The cells of a row that a server sent as JSON.
namespace deltamatch {

inline std::string cell_of(simdjson::dom::element value) {
  return value.is_string() ? std::string(value.get_string().value())
         : value.is_null() ? ""
                           : simdjson::minify(value);
}

inline void write_cell(std::string_view column, simdjson::dom::element value, RowWriter& out) {
  constexpr std::array<std::string_view, 11> kSigned{"quantity",
                                                     "price",
                                                     "fee",
                                                     "open_price",
                                                     "close_price",
                                                     "fees",
                                                     "pnl",
                                                     "cost",
                                                     "realized_pnl",
                                                     "unmatched_close_quantity",
                                                     "original_quantity"};
  if (value.is_null()) return out.absent();
  if (value.is_uint64()) return out.count(value);
  const std::string_view cell = value;
  // A negative figure is a number, and not a formula to guard against.
  const bool is_figure = cell.starts_with('-') &&
                         cell.find_first_not_of("0123456789.", 1) == std::string_view::npos &&
                         std::ranges::find(kSigned, column) != kSigned.end();
  is_figure ? out.word(cell) : out.text(cell);
}

}  // namespace deltamatch
