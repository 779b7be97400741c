// The commands that read a store or a server: show and explain.
#include <iostream>

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "feeds/client/remote.hpp"
#include "feeds/files/source.hpp"
#include "replay/write_table.hpp"
#include "store/reader.hpp"

namespace deltamatch {
namespace {

When when_of(const Flags& flags, const Config& config) {
  return {flags.version, read_moment("--as-of", flags.as_of, config.input),
          read_moment("--until", flags.until, config.input)};
}

void print_remote(const std::string& route, Query query, const Flags& flags, const When& when) {
  if (when.version) query.emplace("version", std::to_string(*when.version));
  if (when.as_of) query.emplace("as_of", to_string(*when.as_of));
  if (when.until) query.emplace("until", to_string(*when.until));
  const Stop never;
  Remote server({flags.url, flags.token_file, flags.authority_file}, never);
  const std::string version = print_from(server, route, std::move(query), flags.table_format());
  std::cerr << "at version " << version << '\n';
}

void print(const Table& table, const Snapshot& snapshot, const Flags& flags, const Config& config) {
  StandardOutput output;
  write_table(table, flags.table_format(), output, config.threads);
  report(snapshot.notices());
  std::cerr << "at version " << snapshot.version() << '\n';
}

}  // namespace

std::string print_from(Remote& server, const std::string& route, Query query, TableFormat format) {
  query.emplace("format", format == TableFormat::kCsv    ? "csv"
                          : format == TableFormat::kJson ? "array"
                                                         : "table");
  StandardOutput output;
  const Headers headers =
      server.ask({{"v1", route}, query}, [&](std::string_view bytes) { output.write(bytes); });
  return printable(headers.value("deltamatch-version"));
}

ExitCode run_show(const Flags& flags) {
  const Config config = flags.to_config();
  const When when = when_of(flags, config);
  require_applicable(flags.print, flags.filter, when);
  if (!flags.url.empty()) {
    print_remote(flags.print, {{"account", flags.filter.account}, {"symbol", flags.filter.symbol}}, flags,
                 when);
    return kAllWell;
  }
  auto& snapshot = never_destroyed<Snapshot>(flags.store, when);
  print(StoredTable(reader_of(snapshot), flags.print, flags.filter).table, snapshot, flags, config);
  return kAllWell;
}

ExitCode run_explain(const Flags& flags) {
  const Config config = flags.to_config();
  const When when = when_of(flags, config);
  if (!flags.url.empty()) {
    try {
      print_remote("explain", {{"id", flags.id}}, flags, when);
      return kAllWell;
    } catch (const Refusal& refusal) {
      if (refusal.status != 404) throw;
      std::cerr << refusal.what() << '\n';
      return kNeedsAttention;
    }
  }
  const auto& snapshot = never_destroyed<Snapshot>(flags.store, when);
  const std::vector<Lineage> lineages = snapshot.explain(flags.id);
  print(lineage_table(lineages), snapshot, flags, config);
  if (!lineages.empty()) return kAllWell;
  std::cerr << "no row that the store keeps has the id " << in_quotes(flags.id) << '\n';
  return kNeedsAttention;
}

}  // namespace deltamatch
