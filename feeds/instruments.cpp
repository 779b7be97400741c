#include "feeds/instruments.hpp"

#include <fmt/format.h>

#include "engine/rows/option_symbol.hpp"
#include "feeds/block.hpp"
#include "feeds/profile.hpp"
#include "feeds/side_table.hpp"

namespace deltamatch {
namespace {

constexpr auto kInstrumentColumns = std::to_array<std::string_view>(
    {"symbol", "multiplier", "kind", "underlying", "right", "strike", "alias"});

/// Other columns are passed over, unless one looks like a slip for one of ours.
std::vector<std::string> header_of(std::span<const std::string> cells) {
  std::vector<std::string> names;
  for (const std::string_view cell : cells) {
    const std::string name = fold(cell);
    for (const std::string_view known : kInstrumentColumns) {
      if (name != known && name.starts_with(known.substr(0, 4)) && name.size() <= known.size() + 1)
        throw InputError(fmt::format("the column {} is not read: rename it, to {} if that is meant",
                                     in_quotes(cell), known));
      if (name == known && std::ranges::count(names, name) != 0)
        throw InputError("two columns are called " + in_quotes(cell));
    }
    names.push_back(name);
  }
  return names;
}

/// Returns false if both give one, and they differ.
template <class Term>
bool fill_term(Term& term, const Term& given) {
  if (!is_given(term)) term = given;
  return !is_given(given) || term == given;
}

bool fill_terms(Instruments::Terms& terms, const Instruments::Terms& given) {
  terms.needs_multiplier = terms.needs_multiplier || given.needs_multiplier;
  fill_term(terms.kind, given.kind);
  return std::ranges::min(
      {fill_term(terms.multiplier, given.multiplier), fill_term(terms.strike, given.strike),
       fill_term(terms.underlying, given.underlying), fill_term(terms.right, given.right)});
}

std::optional<Decimal> figure_in(const std::string& cell, const char* column, DecimalMark mark) {
  const bool is_open = mark == DecimalMark::kUnknown || mark == DecimalMark::kLikelyPoint;
  const auto figure = read_written_number(cell, is_open ? mark_shown_by(cell).value_or(mark) : mark, column);
  if (figure && (*figure <= 0 || *figure >= kFigureLimit))
    throw RowError(column, cell, "must be above zero and below 10^15");
  return figure;
}

}  // namespace

Instruments::Instruments(const std::string& path, std::string_view decimal) {
  const std::array<std::string_view, 1> key{"symbol"};
  for (const SideTable& table :
       read_side_tables(path, *open_side_file(path), {.decimal = std::string(decimal)}, key)) {
    std::vector<std::string> names;
    table.on_line(table.header.number, [&] { names = header_of(table.header.cells); });
    for (const SideTable::Line& row : table.rows) {
      Cells cells;
      for (std::size_t at = 0; at < names.size(); ++at) {
        if (!row.cells[at].empty()) cells[names[at]] = row.cells[at];
      }
      table.on_line(row.number, [&] { add(std::move(cells), table.mark); });
    }
  }
}

void Instruments::add(Cells cells, DecimalMark mark) {
  const std::string& symbol = cells["symbol"];
  if (symbol.empty()) throw RowError("symbol", "", "is required");
  const std::string kind = fold(cells["kind"]);
  const bool needs_multiplier = kind == "option" || kind == "future" || kind == "bond";
  if (!needs_multiplier && !kind.empty() && kind != "stock" && kind != "coin")
    throw RowError("kind", cells["kind"], "is not stock, option, future, bond or coin");
  const std::string right = fold(cells["right"]);
  if (!right.empty() && right != "c" && right != "call" && right != "p" && right != "put")
    throw RowError("right", cells["right"], "is neither call nor put");
  const Terms terms{figure_in(cells["multiplier"], "multiplier", mark),
                    figure_in(cells["strike"], "strike", mark),
                    cells["underlying"],
                    right.empty()     ? ""
                    : right[0] == 'c' ? "call"
                                      : "put",
                    kind,
                    needs_multiplier};
  if (!fill_terms((is_pattern(symbol) ? patterns_ : symbols_)[without_padding(symbol)], terms))
    throw RowError("symbol", symbol, "has other terms on an earlier line");
  const std::string& alias = cells["alias"];
  if (alias.empty()) return;
  if (is_pattern(symbol) || is_pattern(alias))
    throw RowError("alias", alias, "is one spelling of one symbol, so neither can be a pattern");
  if (aliases_.emplace(without_padding(alias), symbol).first->second != symbol)
    throw RowError("alias", alias, "stands for another symbol on an earlier line");
}

std::string_view Instruments::symbol_for(std::string_view spelling) const {
  const auto found = aliases_.empty() ? aliases_.end() : aliases_.find(without_padding(spelling));
  return found == aliases_.end() ? spelling : found->second;
}

Instruments::Terms Instruments::terms_of(std::string_view symbol) const {
  const std::string key = without_padding(symbol);
  const auto own = symbols_.find(key);
  Terms terms = own == symbols_.end() ? Terms() : own->second;
  std::vector<std::pair<std::size_t, const Terms*>> fitting;
  for (const auto& [pattern, given] : patterns_) {
    if (selects(pattern, symbol) || selects(pattern, key)) fitting.emplace_back(pattern.size(), &given);
  }
  std::ranges::stable_sort(fitting, std::greater(), &std::pair<std::size_t, const Terms*>::first);
  for (const auto& [size, given] : fitting) fill_terms(terms, *given);
  return terms;
}

}  // namespace deltamatch
