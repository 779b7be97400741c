#include "feeds/formula.hpp"

#include <re2/re2.h>

#include "feeds/block.hpp"
#include "toml/toml_table.hpp"
#include "values/arithmetic.hpp"

namespace deltamatch {
namespace {

/// What the pattern's groups take, run together.
std::string part_of(const std::string& text, const re2::RE2& pattern, std::string_view column) {
  std::vector<re2::StringPiece> groups(static_cast<std::size_t>(pattern.NumberOfCapturingGroups()) + 1);
  if (!pattern.Match(text, 0, text.size(), re2::RE2::UNANCHORED, groups.data(),
                     static_cast<int>(groups.size())))
    throw RowError(column, text, "does not fit the profile's pattern " + in_quotes(pattern.pattern()));
  std::string part;
  for (const re2::StringPiece& group : std::span(groups).subspan(1)) part.append(group.begin(), group.end());
  return std::string(trim(part));
}

}  // namespace

Formula::Formula(const toml::node& written, std::vector<ColumnNames>& sources) {
  using namespace toml_table;
  const toml::table* steps = written.as_table();
  from_ = template_of(text(steps != nullptr ? required(*steps, "from") : written), sources);
  if (steps == nullptr) return;
  allow_only(*steps, {"from", "pattern", "times", "divide_by", "plus", "absolute", "negate"});
  for (const auto& [key, operands] :
       {std::pair("times", &times_), {"divide_by", &divide_by_}, {"plus", &plus_}}) {
    for (const toml::node* operand : list(*steps, key)) operands->emplace_back(*operand, sources);
  }
  absolute_ = steps->contains("absolute") && flag(*steps->get("absolute"));
  negate_ = steps->contains("negate") && flag(*steps->get("negate"));
  const toml::node* pattern = steps->get("pattern");
  if (pattern == nullptr) return;
  pattern_ = std::make_shared<const re2::RE2>(text(*pattern), re2::RE2::Quiet);
  if (!pattern_->ok()) fail(pattern->source(), "is not a pattern: " + pattern_->error());
  if (pattern_->NumberOfCapturingGroups() == 0)
    fail(pattern->source(), "needs brackets around the part to take");
}

Formula::Template Formula::template_of(std::string_view text, std::vector<ColumnNames>& sources) {
  Template pieces;
  for (std::size_t open = 0, close = 0;
       (close = text.find('}', open = text.find('{'))) != std::string_view::npos;
       text.remove_prefix(close + 1)) {
    pieces.push_back({std::string(text.substr(0, open)), sources.size()});
    sources.push_back(alternatives(text.substr(open + 1, close - open - 1)));
  }
  if (!text.empty()) pieces.push_back({std::string(text), std::nullopt});
  return pieces;
}

std::string Formula::filled(const Template& pieces, Cells cells, std::string_view& column) {
  std::string text;
  for (const Piece& piece : pieces) {
    text += piece.text;
    if (!piece.source) continue;
    text += cells(*piece.source).text;
    column = cells(*piece.source).column;
  }
  return std::string(trim(text));
}

std::optional<Decimal> Formula::figure(Cells cells, DecimalMark mark) const {
  const std::string_view column =
      from_.empty() || !from_.back().source ? "" : cells(from_.back().source.value_or(0)).column;
  return read_written_number(value(cells, mark, true), mark, column);
}

std::string Formula::value(Cells cells, DecimalMark mark, bool is_figure) const {
  std::string_view column;
  std::string text = filled(from_, cells, column);
  if (pattern_ && !text.empty()) text = part_of(text, *pattern_, column);
  const bool has_steps = absolute_ || negate_ || !times_.empty() || !divide_by_.empty() || !plus_.empty();
  if (!has_steps && (!is_figure || !is_constant() || !Decimal::parse(text))) return text;
  const auto start = read_written_number(text, is_constant() ? DecimalMark::kPoint : mark, column);
  if (!start) return {};
  Decimal result = *start;
  for (const auto* operands : {&times_, &divide_by_}) {
    for (const Formula& operand : *operands) {
      const auto by = operand.figure(cells, mark);
      if (!by || (operands == &divide_by_ && *by == 0))
        throw RowError(column, text, "is to be multiplied or divided by a cell that is empty or zero");
      const auto size =
          operands == &times_ ? try_scale(abs(result), abs(*by), 1) : try_scale(abs(result), 1, abs(*by));
      if (!size || *size >= kFigureLimit) throw RowError(column, text, "comes to 10^15 or more");
      result = (result < 0) != (*by < 0) ? -*size : *size;
    }
  }
  for (const Formula& operand : plus_) {
    const Decimal more = operand.figure(cells, mark).value_or(0);
    if (abs(more) >= kFigureLimit || abs(result) >= kFigureLimit)
      throw RowError(column, text, "comes to 10^15 or more");
    result += more;
  }
  if (absolute_) result = abs(result);
  return written_with(negate_ ? -result : result, mark, currency_in(text));
}

}  // namespace deltamatch
