#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "deltamatch/bytes.hpp"
#include "deltamatch/reading.hpp"
#include "deltamatch/table.hpp"

/// P&L and gains for a period. docs/reports.md has the rules.
namespace deltamatch {

struct Prices {
  using Series = std::map<Date, Decimal>;
  using ByPair = std::map<std::pair<std::string, std::string>, Series>;

  /// By symbol and currency. The currency may be empty.
  ByPair marks{};
  /// By currency and base: how many units of the first buy one of the second.
  ByPair rates{};

  /// The dates for which a file had a line with no figure, by symbol and by currency.
  using Blanks = std::map<std::string, std::set<Date>>;
  Blanks blank_marks{}, blank_rates{};
};

/// These add a CSV file or a workbook, whose figures replace those of the same date. They return how many it
/// has, or throw an `InputError` that names the line. `base` is for rates that do not name their own.
/// A column for each currency is in units for one euro. With `must_have_base`, such a table is refused if it
/// may be for `base`.
std::size_t read_marks(Prices& prices, const std::string& name, ByteSource& bytes, const Reading& reading);
std::size_t read_rates(Prices& prices, const std::string& name, ByteSource& bytes, const Reading& reading,
                       const std::string& base, bool must_have_base = false);
void read_marks(Prices& prices, const std::string& path, const Reading& reading);
void read_rates(Prices& prices, const std::string& path, const Reading& reading, const std::string& base);
/// In a form that they read back.
Table marks_table(const Prices& prices);
Table rates_table(const Prices& prices);

/// Where prices come from, in rising order of rank: each file, and then what a store keeps.
struct PriceFiles {
  std::vector<std::string> marks{}, rates{};
  /// May be empty.
  std::filesystem::path store{};
};
constexpr std::string_view kKeptMarks = "marks.csv", kKeptRates = "rates.csv";
Prices read_prices(const PriceFiles& files, const Reading& reading, const std::string& base);

/// Lets `add` add to the marks or the rates that a store keeps, and returns what it does. Only the store's
/// writer may call it, and one call at a time. A dry run fails as the real one would, and writes nothing.
std::size_t keep_prices(const std::filesystem::path& store, bool are_marks,
                        const std::function<std::size_t(Prices&)>& add, bool is_dry_run = false);

struct ReportOptions {
  /// Trade dates, both included. By default, all the trades and marks that there are.
  std::optional<Date> from{}, to{};
  Filter filter{};
  /// `account`, `symbol`, `group`, `day`, `month`, `year` or an attribute. By default, `account`.
  std::vector<std::string> by{};
  /// The group of each account, or of those that fit a shell pattern.
  std::map<std::string, std::string, std::less<>> groups{};
  /// The currency to convert to, if any.
  std::string base{};
  Prices prices{};
  /// Its instruments say which symbols are futures, and its currency is that of the books that have none.
  Reading reading = Reading();
  /// 0 is one for each processor. The result does not depend on it.
  unsigned threads = 0;
};

/// Its table borrows the engine or the snapshot, as any table does.
struct Report {
  Table table;
  /// The period, with its defaults filled in.
  Date from, to;
  /// Each mark or rate for want of which a figure is empty.
  std::vector<std::string> missing;
  std::vector<Warning> warnings;
};

/// These throw an `InputError` for options that cannot be met, and `Forgotten` for a period past retention.
Report pnl_report(const Engine& engine, ReportOptions options);
Report pnl_report(const Snapshot& snapshot, ReportOptions options);
Report gains_report(const Engine& engine, ReportOptions options);
Report gains_report(const Snapshot& snapshot, ReportOptions options);

}  // namespace deltamatch
