#include "feeds/instruments.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "deltamatch/bytes.hpp"
#include "engine/rows/option_symbol.hpp"
#include "feeds/block.hpp"
#include "feeds/csv/records.hpp"
#include "feeds/number_text.hpp"
#include "feeds/profile.hpp"
#include "feeds/whole_text.hpp"
#include "feeds/workbook/workbook.hpp"
#include "values/formula_guard.hpp"

namespace deltamatch {
namespace {

constexpr auto kInstrumentColumns = std::to_array<std::string_view>(
    {"symbol", "multiplier", "kind", "underlying", "right", "strike", "alias"});

std::vector<Sheet> sheets_of_file(const std::string& path, std::string_view decimal) {
  const auto bytes = open_file(path);
  const std::string text = read_up_to(*open_text(*bytes, ""), kMostTableBytes);
  if (text.size() > kMostTableBytes) throw InputError("it is over 256 MiB");
  if (is_workbook(text)) return read_workbook(text, kMostTableBytes, decimal == "comma");
  if (!is_utf8(text) || text.find('\0') != std::string::npos)
    throw InputError("it is not UTF-8 text: save it as CSV in UTF-8");
  return {{absl::StrReplaceAll(text, {{"\uFEFF", ""}, {"\r\n", "\n"}, {"\r", "\n"}})}};
}

/// Other columns are passed over, unless one looks like a slip for one of ours.
std::vector<std::string> header_of(std::span<const std::string_view> cells) {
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

/// The delimiter under which the line at the start of `text` is the header, if it is. Titles may stand above
/// it.
std::optional<char> header_delimiter(std::string_view text) {
  for (const char delimiter : {',', ';', '\t', '|'}) {
    QuotedRecord record(delimiter, 0);
    if (record.read(text, false) == QuotedRecord::Outcome::kRead && record.cells.size() > 1 &&
        std::ranges::any_of(record.cells, [](std::string_view cell) { return fold(cell) == "symbol"; }))
      return delimiter;
  }
  return std::nullopt;
}

/// Every padding of an option's symbol has the same.
std::string lookup_key(std::string_view symbol) {
  const auto option = OptionSymbol::parse(symbol);
  return option ? option->unpadded() : std::string(symbol);
}

/// Returns false if both give one, and they differ.
template <class Term>
bool fill_term(Term& term, const Term& given) {
  if (!is_given(term)) term = given;
  return !is_given(given) || term == given;
}

bool fill_terms(Instruments::Terms& terms, const Instruments::Terms& given) {
  terms.needs_multiplier = terms.needs_multiplier || given.needs_multiplier;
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
  std::vector<Sheet> sheets;
  try {
    sheets = sheets_of_file(path, decimal);
  } catch (const InputError& error) {
    throw InputError(printable(path) + ": " + error.what());
  }
  bool has_table = false;
  for (const Sheet& sheet : sheets) {
    if (!sheet.is_hidden)
      has_table |= read(sheet, source_name(path, sheets.size() > 1 ? sheet.name : ""), decimal);
  }
  if (!has_table) throw InputError(printable(path) + ": found no header with symbol and another column");
}

bool Instruments::read(const Sheet& sheet, const std::string& source, std::string_view decimal) {
  std::size_t line = 0;
  try {
    std::string_view rest = sheet.text;
    std::optional<char> delimiter;
    for (; !rest.empty() && !(delimiter = header_delimiter(rest)); ++line)
      rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    if (!delimiter) return false;
    DecimalMark mark = delimiter == ';' ? DecimalMark::kUnknown : DecimalMark::kLikelyPoint;
    if (!decimal.empty()) mark = decimal == "comma" ? DecimalMark::kComma : DecimalMark::kPoint;
    QuotedRecord record(*delimiter, 0);
    for (std::vector<std::string> names; !rest.empty(); rest.remove_prefix(record.size())) {
      ++line;
      if (record.read(rest, false) != QuotedRecord::Outcome::kRead) throw InputError("a quote is not closed");
      if (names.empty()) {
        names = header_of(record.cells);
        continue;
      }
      Cells cells;
      for (std::size_t at = 0; at < record.cells.size(); ++at) {
        const std::string_view cell = unguarded(trim(record.cells[at]));
        if (cell.empty()) continue;
        if (at >= names.size()) throw InputError(in_quotes(cell) + " is under no column's name");
        cells[names[at]] = cell;
      }
      if (!cells.empty() && fold(cells["symbol"]) != "symbol") add(std::move(cells), mark);
      line += static_cast<std::size_t>(std::ranges::count(rest.substr(0, record.size() - 1), '\n'));
    }
  } catch (const RowError& error) {
    throw InputError(to_string(to_reject(error.fault, source, sheet.row_of(line - 1))));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}", printable(source), sheet.row_of(line - 1), error.what()));
  }
  return true;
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
                    figure_in(cells["strike"], "strike", mark), cells["underlying"],
                    right.empty()     ? ""
                    : right[0] == 'c' ? "call"
                                      : "put",
                    needs_multiplier};
  if (!fill_terms((is_pattern(symbol) ? patterns_ : symbols_)[lookup_key(symbol)], terms))
    throw RowError("symbol", symbol, "has other terms on an earlier line");
  const std::string& alias = cells["alias"];
  if (alias.empty()) return;
  if (is_pattern(symbol) || is_pattern(alias))
    throw RowError("alias", alias, "is one spelling of one symbol, so neither can be a pattern");
  if (aliases_.emplace(lookup_key(alias), symbol).first->second != symbol)
    throw RowError("alias", alias, "stands for another symbol on an earlier line");
}

std::string_view Instruments::symbol_for(std::string_view spelling) const {
  const auto found = aliases_.empty() ? aliases_.end() : aliases_.find(lookup_key(spelling));
  return found == aliases_.end() ? spelling : found->second;
}

Instruments::Terms Instruments::terms_of(std::string_view symbol) const {
  const std::string key = lookup_key(symbol);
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
