#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "deltamatch/trade.hpp"

namespace deltamatch {

enum class DateOrder : std::uint8_t { kUnknown, kDayFirst, kMonthFirst };

/// What a cell says of a moment. Any part may be missing.
struct Stamp {
  std::optional<Date> date;
  std::optional<std::chrono::nanoseconds> clock;
  /// East of UTC.
  std::optional<std::chrono::minutes> offset;
};

/// Reads ISO and FIX times, dates by numbers or month names, clock times and epoch numbers. Throws a
/// `RowError` that names `column`.
Stamp read_stamp(std::string_view text, DateOrder order, std::string_view column);

/// A spreadsheet's number for a day from 1954 to 2091, for a time of day, or for both.
bool is_serial_date(std::string_view text);

/// The order that `text` proves its file uses, if it could be read only one way.
std::optional<DateOrder> order_shown_by(std::string_view text);

}  // namespace deltamatch
