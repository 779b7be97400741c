#include "feeds/files/survey.hpp"

#include <algorithm>

#include "engine/numbers/digits.hpp"

namespace deltamatch {

void Survey::see(const Layout& layout, std::span<const std::string_view> cells) {
  const auto see_number = [&](std::size_t cell) {
    const bool has_comma = std::ranges::find(cells[cell], ',') != cells[cell].end();
    has_doubts_ = has_doubts_ || has_comma;
    // Once a point is proved, only a comma could tell anything more.
    if (points_ > 0 && !has_comma) return;
    if (const auto mark = mark_shown_by(cells[cell])) ++(*mark == DecimalMark::kPoint ? points_ : commas_);
  };
  for (const Field field : {Field::kQuantity, Field::kPrice, Field::kMultiplier})
    see_number(layout.cell(field));
  for (const Layout::FeePart& part : layout.fee) see_number(part.amount);

  for (const Field field : {Field::kTime, Field::kTradeDate}) {
    const std::string_view text = cells[layout.cell(field)];
    const bool starts_with_year = text.size() >= 4 && std::ranges::all_of(text.substr(0, 4), is_digit);
    if (text.empty() || starts_with_year) continue;
    has_doubts_ = true;
    if (const auto order = order_shown_by(text)) {
      ++(*order == DateOrder::kDayFirst ? day_firsts_ : month_firsts_);
    }
  }

  const std::string_view quantity = cells[layout.cell(Field::kQuantity)];
  has_doubts_ = has_doubts_ || (!layout.has(Field::kSide) && !layout.has(Field::kAction));
  if (layout.has(Field::kSide) || quantity.size() < 2) return;
  signs_ = signs_ || (quantity != "--" && (quantity.find_first_of("+-(") == 0 || quantity.ends_with('-') ||
                                           quantity.starts_with("−")));
}

void Survey::settle(Source& source, DecimalMark undecided) const {
  if (source.options.decimal.empty()) {
    // A file that shows both has proved neither.
    const bool proved = (points_ == 0) != (commas_ == 0);
    source.decimal_mark = commas_ == 0 ? undecided : DecimalMark::kUnknown;
    if (proved) source.decimal_mark = points_ > 0 ? DecimalMark::kPoint : DecimalMark::kComma;
  }
  if (source.options.date_order.empty() && (day_firsts_ == 0) != (month_firsts_ == 0)) {
    source.date_order = day_firsts_ > 0 ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  }
  source.signed_quantity = source.signed_quantity || signs_;
}

}  // namespace deltamatch
