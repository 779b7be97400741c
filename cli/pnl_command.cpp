// `report pnl` and `report gains`.
#include <fmt/format.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "client/workers.hpp"
#include "deltamatch/reports.hpp"
#include "system/output.hpp"

namespace deltamatch {
namespace {

std::string table_asked(const Flags& flags) {
  return flags.print == "pnl" || flags.print == "gains" ? flags.print : flags.action;
}

/// Those of the config, then those that the store keeps, and then those of the flags.
Prices prices_for(const Flags& flags, const Config& config, Reading reading) {
  const ReportConfig& own = config.reports;
  const std::string base = config.reports.base_for(flags.base);
  if (base.empty() && !flags.rates.empty())
    throw InputError("--rates needs --base, the currency to convert to");
  // These two flags are about the trades, if there are any.
  if (!flags.files.empty()) reading.options.encoding = reading.options.decimal = "";
  Prices prices = read_prices(own.price_files(base, flags.store), reading, own.base_of_rates(base));
  for (const std::string& path : flags.marks) read_marks(prices, path, reading);
  for (const std::string& path : flags.rates) read_rates(prices, path, reading, base);
  return prices;
}

ExitCode tell(const std::vector<std::string>& missing, const std::vector<Warning>& warnings, bool strict) {
  std::string text;
  for (const std::string& line : name_warnings(warnings)) text += line + '\n';
  for (const std::string& line : missing) text += "missing: " + line + '\n';
  if (!missing.empty())
    text += "the figures that need those are left empty: --marks and --rates give prices\n";
  std::cerr << text;
  return missing.empty() && (warnings.empty() || !strict) ? kAllWell : kNeedsAttention;
}

ExitCode ask_server(const Flags& flags, const Config& config, const When& when) {
  if (!flags.marks.empty() || !flags.rates.empty())
    throw InputError("a server uses its own marks and rates: post them to its /v1/marks and /v1/rates");
  const Stop never;
  const Workers workers(flags.urls, {"", flags.token_file, flags.authority_file}, never);
  if (workers.is_cluster() && workers.partitions() > 1)
    throw InputError(
        "a report is of one store: ask for each partition's with --store, or at its worker's /v1/" +
        table_asked(flags));
  Remote server(workers.choose(0).remote, never);
  const auto day = [&](std::string_view flag, const std::string& typed) {
    const std::optional<Date> date = read_date(flag, typed, config.input);
    return date ? to_string(*date) : "";
  };
  Query query{{"from", day("--from", flags.from)},
              {"to", day("--to", flags.to)},
              {"by", fmt::format("{}", fmt::join(flags.by, ","))},
              {"base", flags.base.empty() ? config.reports.base : flags.base},
              {"currency", config.input.currency},
              {"account", flags.filter.account},
              {"symbol", flags.filter.symbol}};
  if (when.as_of) query.emplace("as_of", to_string(*when.as_of));
  if (when.version) query.emplace("version", std::to_string(*when.version));

  Query notes_only = query;
  notes_only.emplace("rows", "false");
  const auto notes = server.ask({{"v1", table_asked(flags)}, notes_only});
  std::vector<std::string> missing;
  for (const auto line : notes["missing"]) missing.push_back(printable(line.get_string().value()));
  const std::vector<Warning> warnings = warnings_in(notes["warnings"]);
  const std::string version = std::to_string(notes["version"].get_uint64().value());
  query.erase("as_of");
  if (!when.version) query.emplace("version", version);
  StandardOutput output;
  flags.print == "warnings" ? warnings_table(warnings).write(flags.table_format(), output)
                            : void(print_from(server, table_asked(flags), query, flags.table_format()));
  std::cerr << "at version " << version << '\n';
  return tell(missing, warnings, flags.strict);
}

template <class Books>
ExitCode print_report(const Books& books, ReportOptions options, std::vector<Warning> earlier,
                      const Flags& flags) {
  const unsigned threads = options.threads;
  const Report& made =
      never_destroyed<Report>(table_asked(flags) == "pnl" ? pnl_report(books, std::move(options))
                                                          : gains_report(books, std::move(options)));
  earlier.insert(earlier.end(), made.warnings.begin(), made.warnings.end());
  StandardOutput output;
  (flags.print == "warnings" ? warnings_table(earlier) : made.table)
      .write(flags.table_format(), output, threads);
  std::cerr << fmt::format("{} from {} to {}\n", table_asked(flags), to_string(made.from),
                           to_string(made.to));
  return tell(made.missing, made.warnings, flags.strict);
}

}  // namespace

ExitCode run_report(const Flags& flags) {
  if (flags.files.empty() == (flags.store.empty() && flags.urls.empty()))
    throw InputError("give files of trades, or --store, or --url");
  const Config config = flags.to_config();
  const When when{flags.version, read_moment("--as-of", flags.as_of, config.input)};
  if (!flags.files.empty() && (when.version || when.as_of))
    throw InputError("files have no versions: give --store");
  if (!flags.by.empty() && table_asked(flags) == "gains")
    throw InputError("gains have a row for each close: --by is for pnl");
  if (!flags.urls.empty()) return ask_server(flags, config, when);

  const Reading reading(config.input);
  ReportOptions options{read_date("--from", flags.from, config.input),
                        read_date("--to", flags.to, config.input),
                        flags.filter,
                        flags.by,
                        config.reports.groups,
                        config.reports.base_for(flags.base),
                        prices_for(flags, config, reading),
                        reading,
                        config.threads};
  if (!flags.store.empty()) {
    const auto& snapshot = never_destroyed<Snapshot>(flags.store, when);
    const ExitCode code = print_report(snapshot, std::move(options), {}, flags);
    report(snapshot.notices());
    std::cerr << "at version " << snapshot.version() << '\n';
    return code;
  }
  auto& engine = never_destroyed<Engine>(config.settings());
  const ReplaySummary summary = replay(engine, flags.files, {config.input, config.threads});
  Overview left = overview_of(engine, kMostNamed);
  left.warnings.insert(left.warnings.begin(), summary.warnings.begin(), summary.warnings.end());
  const ExitCode of_trades = report(summary, left, flags.strict);
  return std::max(of_trades, print_report(engine, std::move(options), left.warnings, flags));
}

}  // namespace deltamatch
