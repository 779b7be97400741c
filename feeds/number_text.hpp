#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "values/digits.hpp"

namespace deltamatch {

enum class DecimalMark : std::uint8_t {
  kPoint,
  kComma,
  /// Nothing has shown which: a point is taken as the decimal mark, and `1,234` is refused.
  kLikelyPoint,
  /// Nothing has shown which, and the file's semicolons make a comma as likely: `1.234` is refused too.
  kUnknown,
  /// Some columns have one and some the other: a number is read if it can be in only one way.
  kEither
};

/// The code of the currency that stands before or after a number, or alone; `$` for a bare dollar sign, and
/// empty if there is none.
std::string_view currency_in(std::string_view text);

/// One unit of the last digit that `text` shows.
Decimal last_digit_of(std::string_view text, DecimalMark mark);

/// In a form that `read_written_number` reads back.
std::string written_with(Decimal figure, DecimalMark mark, std::string_view currency = {});

/// The mark that `text` proves its file uses, if it could be read only one way.
std::optional<DecimalMark> mark_shown_by(std::string_view text);

/// Reads a number as people write one: `1,234.50`, `($15.00)`, `-€5`, `@33.10`, `1E-8`. An empty cell, or
/// `--`, is nothing. Throws a `RowError` that names `column`.
std::optional<Decimal> read_written_number(std::string_view text, DecimalMark mark, std::string_view column);

[[gnu::always_inline]] inline void read_number(std::string_view text, DecimalMark mark,
                                               std::string_view column, std::optional<Decimal>& number) {
  if (text.empty()) return;
  const bool point = mark == DecimalMark::kPoint || mark == DecimalMark::kLikelyPoint;
  // Read in place: a copy would load in one piece what was just stored in two, and stall.
  if (!point || !read_short_decimal(text, number.emplace())) number = read_written_number(text, mark, column);
}

/// For a cell that only checks others, and so never costs a row.
std::optional<Decimal> number_if_any(std::string_view text, DecimalMark mark);
/// The same without its sign; nothing for zero.
std::optional<Decimal> size_if_number(std::string_view text, DecimalMark mark);

}  // namespace deltamatch
