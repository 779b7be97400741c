#include "tables/report_tables.hpp"

#include "tables/table_parts.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kMostGainTasks = 16;

void walk_gains(const ReportScope& scope, KeyId key, Findings& findings,
                absl::FunctionRef<void(const BookWalk&, const Gain&)> take) {
  thread_local LotPool pool;
  const BookWalk* walking = nullptr;
  const auto on_gain = [&](const Gain& gain) { take(*walking, gain); };
  const auto on_transfer = [](const Lot&, bool, std::string_view, Date) {};
  BookWalk walk(scope, key, pool, findings, {on_gain, on_transfer});
  walking = &walk;
  walk.advance_to(scope.to);
  walk.finish();
}

/// A lot bought on 29 February has its year on the 28th.
bool is_over_a_year(Date opened, Date closed) {
  const auto anniversary = std::chrono::year_month_day(opened) + std::chrono::years(1);
  return closed > (anniversary.ok() ? Date(anniversary) : Date(anniversary) - std::chrono::days(1));
}

void write_attributes(const DailyTable& daily, Slot slot, RowWriter& out) {
  if (daily.attributes.size() == 0) return;
  std::vector<std::string_view> cells(daily.attributes.size());
  for_each_attribute(daily.view(slot).attributes,
                     [&](AttributeColumn column, std::string_view value) { cells[column] = value; });
  for (const std::string_view cell : cells) out.text(cell);
}

void write_gain(const ReportScope& scope, const BookWalk& walk, const Gain& gain, RowWriter& out) {
  const DailyTable& daily = scope.core.daily();
  const Pairing& match = gain.match;
  const bool is_long = match.open_side == Side::kBuy;
  const Date opened = date_from(daily[match.open].date);
  for (const std::string_view cell : {walk.key.account, walk.key.symbol, walk.prices.report_currency()})
    out.text(cell);
  out.word(is_long ? "long" : "short");
  out.decimal(match.quantity);
  out.decimal(match.multiplier);
  out.text(daily[match.open].id());
  out.text(daily[match.close].id());
  out.date(opened);
  out.date(gain.closed);
  const Gain::Figures figures = gain.figures.value_or(Gain::Figures());
  const auto figure = [&](Decimal value) { gain.figures ? out.decimal(value) : out.absent(); };
  for (const Decimal value : {figures.proceeds, figures.cost, figures.proceeds - figures.cost}) figure(value);
  out.word(is_long && is_over_a_year(opened, gain.closed) ? "long" : "short");
  if (!scope.options.base.empty()) {
    figure(figures.of_currency);
    out.text(walk.prices.own_currency());
  }
  write_attributes(daily, match.open, out);
  write_attributes(daily, match.close, out);
  out.end_row();
}

std::vector<std::string> gains_columns(const ReportScope& scope) {
  std::vector<std::string> columns{"account",    "symbol",  "currency", "direction", "quantity",
                                   "multiplier", "open_id", "close_id", "open_date", "close_date",
                                   "proceeds",   "cost",    "gain",     "term"};
  if (!scope.options.base.empty()) columns.insert(columns.end(), {"fx_gain", "trade_currency"});
  const NameTable& attributes = scope.core.daily().attributes;
  for (const char* leg : {"open_", "close_"}) {
    for (std::size_t at = 0; at < attributes.size(); ++at) {
      std::string name = leg + attributes[at];
      while (std::ranges::count(columns, name) > 0) name += '_';
      columns.push_back(std::move(name));
    }
  }
  return columns;
}

Table prices_table(const Prices::ByPair& all, const Prices::Blanks& blanks,
                   std::vector<std::string> columns) {
  struct Line {
    Date date;
    std::string_view name;
    std::optional<Decimal> figure;
    std::string_view currency;
  };
  std::vector<Line> lines;
  for (const auto& [names, series] : all) {
    for (const auto& [date, figure] : series) lines.push_back({date, names.first, figure, names.second});
  }
  for (const auto& [name, dates] : blanks) {
    for (const Date date : dates) lines.push_back({date, name, std::nullopt, ""});
  }
  return row_for_each(std::move(lines), std::move(columns), [](const Line& line, RowWriter& out) {
    out.date(line.date);
    out.text(line.name);
    out.decimal(line.figure);
    out.text(line.currency);
    out.end_row();
  });
}

}  // namespace

Table marks_table(const Prices& prices) {
  return prices_table(prices.marks, prices.blank_marks, {"date", "symbol", "price", "currency"});
}

Table rates_table(const Prices& prices) {
  return prices_table(prices.rates, prices.blank_rates, {"date", "currency", "rate", "base"});
}

Table pnl_table(const std::vector<std::string>& by, std::vector<PnlRow> rows) {
  std::vector<std::string> columns = by;
  const std::array<std::string_view, 6> own{"currency",          "realized", "unrealized",
                                            "unrealized_change", "total",    "transferred"};
  for (std::string& name : columns) {
    if (std::ranges::count(own, name) == 0) continue;
    do name += '_';
    while (std::ranges::count(columns, name) > 1);
  }
  columns.insert(columns.end(), own.begin(), own.end());
  return row_for_each(std::move(rows), std::move(columns), [](const PnlRow& row, RowWriter& out) {
    for (const std::string& label : row.labels) out.text(label);
    for (const auto* figure :
         {&row.realized, &row.unrealized, &row.unrealized_change, &row.total, &row.transferred})
      out.decimal(*figure);
    out.end_row();
  });
}

Table gains_table(const std::shared_ptr<const ReportScope>& scope, const Executor& executor,
                  Findings& findings) {
  const std::size_t count = scope->books.size();
  std::vector<Findings> found(std::min(kMostGainTasks, count));
  executor(found.size(), [&](std::size_t task) {
    for (std::size_t at = count * task / found.size(); at < count * (task + 1) / found.size(); ++at) {
      scope->look_ahead(at);
      walk_gains(*scope, scope->books[at], found[task], [](const BookWalk&, const Gain&) {});
    }
  });
  for (Findings& own : found) findings.add(own);
  return to_table(
      {gains_columns(*scope), count,
       [scope](std::size_t part) { return scope->core.delta().book(scope->books[part])->rows().size(); },
       [scope](std::size_t part, RowWriter& out, const RowDone& row_done) {
         Findings told_already;
         walk_gains(*scope, scope->books[part], told_already, [&](const BookWalk& walk, const Gain& gain) {
           write_gain(*scope, walk, gain, out);
           row_done();
         });
       }});
}

}  // namespace deltamatch
