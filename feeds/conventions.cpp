#include "feeds/conventions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kEnoughProofs = 3;

/// As in 03/04/2026, and not 3 Apr 2026 or 03:04.
bool starts_with_two_numbers(std::string_view date) {
  const std::size_t end = date.find_first_not_of("0123456789");
  return (end == 1 || end == 2) && date.size() > end + 1 && date.find_first_of("/.-") == end &&
         is_digit(date[end + 1]);
}

}  // namespace

void Conventions::Witnesses::see(std::string_view text, bool proves) {
  if (std::string& first = proves ? proof : doubtful; first.empty()) first = text;
}

void Conventions::see_currency(std::string_view currency) {
  if (!currency.empty() && currencies_.size() < 2 && std::ranges::count(currencies_, currency) == 0)
    currencies_.emplace_back(currency);
}

void Conventions::see(const Layout& layout, std::span<const std::string_view> cells) {
  const auto see_number = [&](std::size_t cell) {
    const bool has_comma = std::ranges::find(cells[cell], ',') != cells[cell].end();
    has_commas_ = has_commas_ || has_comma;
    // Once a point is well proved, only a comma could tell anything more.
    if (!has_comma && ((points_ - idle_points_ >= kEnoughProofs && (point_columns_ >> cell % 64 & 1) != 0) ||
                       cells[cell].find('.') == std::string_view::npos))
      return;
    const auto mark = mark_shown_by(cells[cell]);
    if (mark) ++(*mark == DecimalMark::kPoint ? points_ : commas_);
    if (mark == DecimalMark::kPoint && cells[cell].ends_with(".0")) {
      ++idle_points_;
    } else if (mark) {
      (*mark == DecimalMark::kPoint ? point_columns_ : comma_columns_) |= std::uint64_t{1} << cell % 64;
    }
    marks_.see(cells[cell], mark.has_value());
  };
  for (const Field field :
       {Field::kQuantity, Field::kPrice, Field::kMultiplier, Field::kToQuantity, Field::kCostShare})
    see_number(layout.cell(field));
  for (const Layout::FeePart& part : layout.fee) see_number(part.amount);
  if (layout.is_order_history) {
    for (const Field field : {Field::kFilled, Field::kAveragePrice}) see_number(layout.cell(field));
  }
  if (layout.has_opening_lots) see_number(layout.cell(Field::kTotalCost));
  const std::string_view priced_in =
      currency_in(cells[layout.cell(layout.has(Field::kPrice) ? Field::kPrice : Field::kTotalCost)]);
  see_currency(priced_in);
  if (priced_in == "$") {
    see_currency(currency_in(cells[layout.cell(Field::kAmount)]));
    for (const Layout::FeePart& part : layout.fee) see_currency(currency_in(cells[part.amount]));
  }

  for (const Field field : {Field::kTime, Field::kTradeDate}) {
    const std::string_view text = cells[layout.cell(field)];
    const bool starts_with_year = text.size() >= 4 && std::ranges::all_of(text.substr(0, 4), is_digit);
    if (text.empty() || starts_with_year) continue;
    has_year_last_ = true;
    const auto order = order_shown_by(text);
    if (order) ++(*order == DateOrder::kDayFirst ? day_firsts_ : month_firsts_);
    if (order || starts_with_two_numbers(text)) orders_.see(text, order.has_value());
  }

  const std::string_view quantity = cells[layout.cell(Field::kQuantity)];
  lacks_side_ = lacks_side_ || !layout.has_side();
  if (layout.has(Field::kSide) || quantity.size() < 2) return;
  signs_ = signs_ || (quantity != "--" && (quantity.find_first_of("+-(") == 0 || quantity.ends_with('-') ||
                                           quantity.starts_with("−")));
}

void Conventions::apply_to(Source& source, DecimalMark undecided) const {
  if (source.options.decimal.empty()) {
    // A file that shows both has proved neither.
    source.decimal_mark =
        (point_columns_ & comma_columns_) == 0 ? DecimalMark::kEither : DecimalMark::kUnknown;
    if (commas_ == 0) source.decimal_mark = points_ > 0 ? DecimalMark::kPoint : undecided;
    if (commas_ > 0 && points_ == idle_points_) source.decimal_mark = DecimalMark::kComma;
  }
  if (source.options.date_order.empty() && (day_firsts_ == 0) != (month_firsts_ == 0)) {
    source.date_order = day_firsts_ > 0 ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  }
  source.has_several_currencies = currencies_.size() > 1;
  source.signed_quantity = source.signed_quantity || signs_;
}

std::vector<std::string> Conventions::caveats(const Source& source) const {
  std::vector<std::string> notes;
  const auto if_thin = [&](const Witnesses& seen, std::size_t proofs, const char* reading, const char* flag) {
    if (proofs == 0 || proofs >= kEnoughProofs || seen.doubtful.empty()) return;
    notes.push_back(fmt::format("{} is read {} only because the file has {} ({})", in_quotes(seen.doubtful),
                                reading, in_quotes(seen.proof), flag));
  };
  if (source.options.decimal.empty() && source.decimal_mark == DecimalMark::kComma)
    if_thin(marks_, commas_, "with a decimal comma", "--decimal");
  if (source.options.decimal.empty() && source.decimal_mark == DecimalMark::kPoint && has_commas_)
    if_thin(marks_, points_, "with a decimal point", "--decimal");
  if (source.options.date_order.empty() && source.date_order != DateOrder::kUnknown) {
    if_thin(orders_, day_firsts_ + month_firsts_, day_firsts_ > 0 ? "day first" : "month first",
            "--date-order");
  }
  if (source.date_order == DateOrder::kUnknown && orders_.doubtful.find('.') < 3)
    notes.push_back(in_quotes(orders_.doubtful) + " is read day first, as dotted dates are (--date-order)");
  if (lacks_side_ && signs_ && !source.profile.signed_quantity)
    notes.emplace_back(
        "the file has no column for side, so every row with a quantity is a trade, by its sign");
  return notes;
}

}  // namespace deltamatch
