#include "feeds/csv/footers.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "feeds/block.hpp"
#include "feeds/profile.hpp"
#include "feeds/time_text.hpp"
#include "values/text.hpp"

namespace deltamatch {

bool is_date(std::string_view cell) {
  try {
    return !cell.empty() && read_stamp(cell, order_shown_by(cell).value_or(DateOrder::kDayFirst), {}).date;
  } catch (const RowError&) {
    return false;
  }
}

namespace {

bool is_total(std::string_view cell) {
  const std::string first = fold(cell.substr(0, cell.find(' ')));
  const std::string last = fold(cell.substr(cell.rfind(' ') + 1));
  return std::ranges::any_of(
      std::array{"total", "totals", "subtotal", "sum", "summe", "gesamt", "totaal", "totalt"},
      [&](const char* word) { return first == word || last == word; });
}

struct Evidence {
  std::size_t dates = 0, numbers = 0;

  void count_in(std::string_view text) {
    for (const absl::string_view part :
         absl::StrSplit(absl::string_view(text.data(), text.size()), absl::ByAnyChar(",;|\t\n\""))) {
      const std::string_view piece = trim({part.data(), part.size()});
      if (piece.find_first_of("0123456789") == std::string_view::npos) continue;
      if (is_date(piece)) {
        ++dates;
      } else if (Decimal::parse(piece.substr(piece.starts_with('$') ? 1 : 0))) {
        ++numbers;
      }
    }
  }
};

}  // namespace

bool looks_like_row(std::string_view line) {
  Evidence found;
  found.count_in(line);
  return found.dates > 0 && found.numbers >= 2;
}

std::string_view kind_of_footer(std::span<const std::string_view> cells) {
  const auto first = std::ranges::find_if_not(cells, &std::string_view::empty);
  if (first == cells.end() || std::ranges::any_of(cells, is_date)) return {};
  // A row that has another delimiter, or is all in quotes, comes as one cell.
  Evidence inside;
  for (const std::string_view cell : cells) inside.count_in(cell);
  if (inside.dates > 0) return {};
  if (is_total(*first)) return "total";
  const bool has_words =
      first->find(' ') != std::string_view::npos && std::ranges::count_if(*first, absl::ascii_isalpha) >= 4;
  const bool has_number =
      std::ranges::any_of(cells, [](std::string_view cell) { return Decimal::parse(cell).has_value(); });
  return has_words && !has_number && inside.numbers < 2 ? "note" : "";
}

}  // namespace deltamatch
