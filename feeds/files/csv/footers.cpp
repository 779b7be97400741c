#include "feeds/files/csv/footers.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "feeds/files/block.hpp"
#include "feeds/files/profile.hpp"
#include "feeds/files/time_text.hpp"

namespace deltamatch {
namespace {

bool is_date(std::string_view cell) {
  try {
    return !cell.empty() && read_stamp(cell, order_shown_by(cell).value_or(DateOrder::kDayFirst), {}).date;
  } catch (const RowError&) {
    return false;
  }
}

bool is_total(std::string_view cell) {
  const std::string first = fold(cell.substr(0, cell.find(' ')));
  const std::string last = fold(cell.substr(cell.rfind(' ') + 1));
  return std::ranges::any_of(
      std::array{"total", "totals", "subtotal", "sum", "summe", "gesamt", "totaal", "totalt"},
      [&](const char* word) { return first == word || last == word; });
}

}  // namespace

std::string_view kind_of_footer(std::span<const std::string_view> cells) {
  const auto first = std::ranges::find_if_not(cells, &std::string_view::empty);
  if (first == cells.end() || std::ranges::any_of(cells, is_date)) return {};
  if (is_total(*first)) return "total";
  const bool has_words =
      first->find(' ') != std::string_view::npos && std::ranges::count_if(*first, absl::ascii_isalpha) >= 4;
  const bool has_number =
      std::ranges::any_of(cells, [](std::string_view cell) { return Decimal::parse(cell).has_value(); });
  return has_words && !has_number ? "note" : "";
}

}  // namespace deltamatch
