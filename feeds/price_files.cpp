#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "deltamatch/reports.hpp"
#include "engine/rows/option_symbol.hpp"
#include "feeds/block.hpp"
#include "feeds/instruments.hpp"
#include "feeds/profile.hpp"
#include "feeds/side_table.hpp"
#include "feeds/source.hpp"
#include "feeds/time_text.hpp"
#include "values/currency_code.hpp"

namespace deltamatch {
namespace {

using Spellings = std::initializer_list<std::string_view>;
constexpr auto kPriceDateNames = std::to_array<std::string_view>(
    {"date", "reportdate", "pricedate", "tradedate", "asof", "asofdate", "day"});

/// Reads the dates and figures of one table, each in the way that any of its rows shows.
class PriceCells {
 public:
  PriceCells(const SideTable& table, const ReadOptions& options) : table_(table), mark_(table.mark) {
    date_ = required(kPriceDateNames);
    if (!options.timezone.empty()) zone_ = zone_named(options.timezone);
    if (!options.date_order.empty())
      order_ = options.date_order == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
    for (auto row = table.rows.begin(); order_ == DateOrder::kUnknown && row != table.rows.end(); ++row)
      order_ = order_shown_by(row->cells[date_]).value_or(order_);
  }

  /// The first of `names` that the header has.
  [[nodiscard]] std::optional<std::size_t> column(std::span<const std::string_view> names) const {
    const std::vector<std::string>& header = table_.header.cells;
    for (const std::string_view name : names) {
      const auto is_it = [&](const std::string& cell) { return fold(cell) == name; };
      if (std::ranges::count_if(header, is_it) > 1)
        fail_on_header("two columns are called " + in_quotes(name));
      if (const auto found = std::ranges::find_if(header, is_it); found != header.end())
        return found - header.begin();
    }
    return std::nullopt;
  }
  [[nodiscard]] std::size_t required(std::span<const std::string_view> names) const {
    const auto found = column(names);
    if (!found)
      fail_on_header(fmt::format(
          "there is no column called {}: each line must have one figure, as date,symbol,price for "
          "marks or date,currency,rate for rates",
          names.front()));
    return found.value_or(0);
  }
  void fail_on_header(const std::string& why) const {
    table_.on_line(table_.header.number, [&] { throw InputError(why); });
  }

  /// Such a column may say what the figures are in, or turn a rate round.
  void refuse_other_currencies(std::initializer_list<std::optional<std::size_t>> known) const {
    for (std::size_t at = 0; at < table_.header.cells.size(); ++at) {
      const std::string name = fold(table_.header.cells[at]);
      if (std::ranges::count(known, std::optional(at)) == 0 &&
          (has_any_part(name, {"currency", "ccy"}) ||
           std::ranges::count(Spellings{"from", "to", "quote"}, name) > 0))
        fail_on_header("the column " + in_quotes(table_.header.cells[at]) +
                       " is not read: rename it to currency, or for rates to base, or remove it");
    }
  }

  /// Some banks quote for 100 of a currency.
  void refuse_multiples(std::optional<std::size_t> units) const {
    for (const SideTable::Line& row : table_.rows) {
      if (!units || row.cells[*units].empty() || row.cells[*units] == "1") continue;
      table_.on_line(row.number, [&] {
        throw RowError(table_.header.cells[*units], row.cells[*units],
                       "must be 1: give each rate as the units of its currency for one of the base");
      });
    }
  }

  void learn_mark(std::size_t column) {
    const auto is_open = [&] { return mark_ == DecimalMark::kUnknown || mark_ == DecimalMark::kLikelyPoint; };
    for (auto row = table_.rows.begin(); is_open() && row != table_.rows.end(); ++row)
      mark_ = mark_shown_by(row->cells[column]).value_or(mark_);
  }

  /// Nothing for a cell that says that there is none.
  [[nodiscard]] std::optional<Decimal> figure(const SideTable::Line& row, std::size_t column) const {
    const std::string& cell = row.cells[column];
    const bool is_total = row.cells[date_].empty()
                              ? std::ranges::count(row.cells, "") + 1 == std::ssize(row.cells)
                              : fold(row.cells[date_]).starts_with("total");
    // A spreadsheet's errors start with that sign.
    if (is_total || (cell.starts_with('#') && !cell.starts_with("##")) ||
        std::ranges::count(Spellings{"N/A", "NA", "n/a", "NaN", "nan", "null", "-"}, cell) > 0)
      return std::nullopt;
    const auto figure = read_written_number(cell, mark_, table_.header.cells[column]);
    if (figure && abs(*figure) >= kFigureLimit)
      throw RowError(table_.header.cells[column], cell, "must be below 10^15");
    return figure;
  }

  [[nodiscard]] const std::string& text(const SideTable::Line& row, std::size_t column) const {
    if (row.cells[column].empty()) throw RowError(table_.header.cells[column], "", "is required");
    return row.cells[column];
  }

  /// For a line that has no figure. One that has no date either is a total or a remark.
  void note_blank(Prices::Blanks& blanks, const SideTable::Line& row, const std::string& name) const try {
    const Date date = date_of(row);
    if (!name.empty()) blanks[name].insert(date);
  } catch (const RowError&) {
    return;
  }

  void add(Prices::Series& series, const SideTable::Line& row, std::size_t column, Decimal value) const {
    const Date date = date_of(row);
    const auto entry = series.emplace(date, value).first;
    if (entry->second != value)
      throw RowError(
          table_.header.cells[column], row.cells[column],
          fmt::format("an earlier line has {} for {}", entry->second.to_string(), to_string(date)));
  }

 private:
  [[nodiscard]] Date date_of(const SideTable::Line& row) const {
    const std::string& name = table_.header.cells[date_];
    const Stamp stamp = read_stamp(text(row, date_), order_, name);
    if (!stamp.date) throw RowError(name, row.cells[date_], "has no date");
    if (!stamp.clock || !stamp.offset || !zone_) return *stamp.date;
    const auto instant = std::chrono::floor<std::chrono::seconds>(*stamp.date + *stamp.clock - *stamp.offset);
    return date_from(absl::ToCivilDay(absl::FromChrono(instant), *zone_) - absl::CivilDay());
  }

  const SideTable& table_;
  DecimalMark mark_;
  DateOrder order_ = DateOrder::kUnknown;
  std::size_t date_ = 0;
  std::optional<absl::TimeZone> zone_;
};

/// A workbook may have its trades too, whose prices are no marks. So if any sheet is named for what is
/// wanted, only those are read.
std::vector<SideTable> tables_for(Spellings words, const std::string& name, ByteSource& bytes,
                                  const Reading& reading) {
  std::vector<SideTable> tables = read_side_tables(name, bytes, reading.options, kPriceDateNames);
  const auto is_other = [&](const SideTable& table) { return !has_any_part(fold(table.sheet), words); };
  if (!std::ranges::all_of(tables, is_other)) std::erase_if(tables, is_other);
  return tables;
}

std::size_t lay_over(Prices::ByPair& older, Prices::ByPair& newer) {
  std::size_t count = 0;
  for (auto& [key, series] : newer) {
    count += series.size();
    series.merge(older[key]);
    older[key] = std::move(series);
  }
  return count;
}

/// A mark that names its currency comes before one that does not, so it must go when a later one corrects it.
void withdraw_corrected(Prices::ByPair& older, const Prices::ByPair& newer) {
  for (const auto& [key, series] : newer) {
    if (!key.second.empty()) continue;
    for (auto named = older.upper_bound(key); named != older.end() && named->first.first == key.first;
         ++named) {
      for (const auto& [date, mark] : series) named->second.erase(date);
    }
  }
}

std::size_t mark_column(const PriceCells& cells, const SideTable& table) {
  if (const auto named = cells.column(Spellings{"mark", "markprice"})) return *named;
  const std::size_t price = cells.required(Spellings{"price", "settle", "close", "closeprice", "last"});
  // `price` says less than these do, and beside one of them may be what was paid.
  const std::size_t other = cells.column(Spellings{"settle", "close", "closeprice", "last"}).value_or(price);
  if (std::ranges::any_of(table.rows,
                          [&](const SideTable::Line& row) { return row.cells[price] != row.cells[other]; }))
    cells.fail_on_header(fmt::format("either {} or {} may be the mark: rename the right one to mark",
                                     in_quotes(table.header.cells[price]),
                                     in_quotes(table.header.cells[other])));
  return price;
}

void add_rate(Prices& read, const PriceCells& cells, const SideTable::Line& row, std::size_t column,
              const std::string& currency, const std::string& base) {
  const auto rate = cells.figure(row, column);
  if (!rate) return cells.note_blank(read.blank_rates, row, currency_code(currency));
  if (*rate <= 0) throw RowError("rate", row.cells[column], "must be above zero");
  if (currency_code(currency) == currency_code(base) && *rate != 1)
    throw RowError(
        "rate", row.cells[column],
        fmt::format(
            "must be 1, since these are units for one {}: add a column called base if they are for another",
            printable(base)));
  cells.add(read.rates[{currency_code(currency), currency_code(base)}], row, column, *rate);
}

/// The European Central Bank has a column for each currency, in units for one euro. `needed` may be empty.
void read_rate_columns(Prices& read, const SideTable& table, PriceCells& cells, const std::string& needed) {
  std::vector<std::size_t> columns;
  for (std::size_t at = 0; at < table.header.cells.size(); ++at) {
    const std::string& name = table.header.cells[at];
    if (name.size() == 3 && std::ranges::all_of(name, absl::ascii_isupper) && name != "DAY")
      columns.push_back(at);
  }
  if (columns.empty() || cells.column(Spellings{"eur"}))
    cells.fail_on_header(
        "the columns must be date, currency and rate, or those of the European Central Bank's file");
  if (!needed.empty() && needed != "EUR" && std::ranges::count(table.header.cells, needed) == 0)
    cells.fail_on_header(fmt::format(
        "a column for each currency is read as units for one euro, and none is {0}. If these are for one "
        "{0}, give them as date,currency,rate; if for a euro, give the base EUR",
        printable(needed)));
  for (const std::size_t column : columns) cells.learn_mark(column);
  for (const SideTable::Line& row : table.rows) {
    table.on_line(row.number, [&] {
      for (const std::size_t column : columns) {
        // So the bank writes each day of a currency that is no more.
        if (row.cells[column] != "N/A") add_rate(read, cells, row, column, table.header.cells[column], "EUR");
      }
    });
  }
}

}  // namespace

std::size_t read_marks(Prices& prices, const std::string& name, ByteSource& bytes, const Reading& reading) {
  Prices::ByPair marks;
  for (const SideTable& table : tables_for({"mark", "price"}, name, bytes, reading)) {
    PriceCells cells(table, reading.options);
    const std::size_t symbol = cells.required(Spellings{"symbol", "ticker", "instrument"});
    const std::size_t price = mark_column(cells, table);
    const auto currency =
        cells.column(Spellings{"currency", "ccy", "currencyprimary", "currencycode", "pricecurrency"});
    if (!currency) cells.refuse_other_currencies({});
    cells.learn_mark(price);
    for (const SideTable::Line& row : table.rows) {
      table.on_line(row.number, [&] {
        const auto mark = cells.figure(row, price);
        const std::string_view given = mark ? cells.text(row, symbol) : row.cells[symbol];
        const std::string own =
            without_padding(reading.instruments ? reading.instruments->symbol_for(given) : given);
        if (!mark) return cells.note_blank(prices.blank_marks, row, own);
        const std::string_view sign = currency_in(row.cells[price]);
        const std::string code = currency && !row.cells[*currency].empty() ? row.cells[*currency]
                                 : sign == "$"                             ? ""
                                                                           : std::string(sign);
        cells.add(marks[{own, currency_code(code)}], row, price, *mark);
      });
    }
  }
  withdraw_corrected(prices.marks, marks);
  return lay_over(prices.marks, marks);
}

std::size_t read_rates(Prices& prices, const std::string& name, ByteSource& bytes, const Reading& reading,
                       const std::string& base, bool must_have_base) {
  Prices read;
  for (const SideTable& table : tables_for({"rate", "fx"}, name, bytes, reading)) {
    PriceCells cells(table, reading.options);
    const auto currency = cells.column(Spellings{"currency", "ccy", "currencycode"});
    if (!currency) {
      read_rate_columns(read, table, cells, must_have_base ? currency_code(base) : "");
      continue;
    }
    const std::size_t rate = cells.required(Spellings{"rate"});
    const auto own_base = cells.column(Spellings{"base", "basecurrency"});
    cells.refuse_other_currencies({currency, own_base});
    if (!own_base && base.empty())
      cells.fail_on_header("the rates do not say for which currency: give a base, or add that column");
    cells.refuse_multiples(cells.column(
        Spellings{"units", "unit", "per", "nominal", "amount", "quantity", "scale", "multiplier"}));
    cells.learn_mark(rate);
    for (const SideTable::Line& row : table.rows) {
      table.on_line(row.number, [&] {
        if (!cells.figure(row, rate))
          return cells.note_blank(read.blank_rates, row, currency_code(row.cells[*currency]));
        add_rate(read, cells, row, rate, cells.text(row, *currency),
                 own_base ? cells.text(row, *own_base) : base);
      });
    }
  }
  for (auto& [currency, dates] : read.blank_rates) prices.blank_rates[currency].merge(dates);
  return lay_over(prices.rates, read.rates);
}

void read_marks(Prices& prices, const std::string& path, const Reading& reading) {
  read_marks(prices, path, *open_side_file(path), reading);
}

void read_rates(Prices& prices, const std::string& path, const Reading& reading, const std::string& base) {
  read_rates(prices, path, *open_side_file(path), reading, base);
}

}  // namespace deltamatch
