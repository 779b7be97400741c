// The commands that read a store or a server: show, diff and explain.
#include <fmt/format.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "client/merged_table.hpp"
#include "deltamatch/changes.hpp"
#include "system/output.hpp"

namespace deltamatch {
namespace {

When when_of(const Flags& flags, const Config& config) {
  return {flags.version, read_moment("--as-of", flags.as_of, config.input),
          read_moment("--until", flags.until, config.input)};
}

ExitCode print_merged(const Workers& workers, const std::string& route, const Query& query,
                      const Flags& flags) {
  if (flags.version && workers.partitions() > 1)
    throw InputError("each partition has its own versions: give --as-of, which is the stream's time in all");
  const Stop never;
  StandardOutput output;
  const Merged merged = write_merged(workers, route, query, flags.table_format(), output, never);
  const ExitCode code = report(merged.doubts);
  if (route == "explain" && merged.rows == 0)
    throw Refusal(404, "no row that the workers keep has the id " + in_quotes(flags.id));
  std::vector<std::string> versions;
  versions.reserve(merged.versions.size());
  for (const auto& version : merged.versions) versions.push_back(version ? std::to_string(*version) : "-");
  if (route != "explain") std::cerr << fmt::format("at versions {}\n", fmt::join(versions, ","));
  return code;
}

ExitCode print_remote(const std::string& route, Query query, const Flags& flags, const When& when) {
  if (when.version) query.emplace("version", std::to_string(*when.version));
  if (when.as_of) query.emplace("as_of", to_string(*when.as_of));
  if (when.until) query.emplace("until", to_string(*when.until));
  const Stop never;
  const Workers workers(flags.urls, {"", flags.token_file, flags.authority_file}, never);
  if (workers.is_cluster()) return print_merged(workers, route, query, flags);
  Remote server(workers.choose(0).remote, never);
  const std::string version = print_from(server, route, std::move(query), flags.table_format());
  std::cerr << "at version " << version << '\n';
  return kAllWell;
}

void print(const Table& table, const Snapshot& snapshot, const Flags& flags, const Config& config) {
  StandardOutput output;
  table.write(flags.table_format(), output, config.threads);
  report(snapshot.notices());
  std::cerr << "at version " << snapshot.version() << '\n';
}

}  // namespace

std::string print_from(Remote& server, const std::string& route, Query query, TableFormat format) {
  query.emplace("format", format_name(format));
  StandardOutput output;
  const Headers headers =
      server.ask({{"v1", route}, query}, [&](std::string_view bytes) { output.write(bytes); });
  return printable(headers.value("deltamatch-version"));
}

ExitCode run_show(const Flags& flags) {
  const Config config = flags.to_config();
  const When when = when_of(flags, config);
  require_applicable(flags.print, flags.filter, when);
  if (!flags.urls.empty())
    return print_remote(flags.print, {{"account", flags.filter.account}, {"symbol", flags.filter.symbol}},
                        flags, when);
  auto& snapshot = never_destroyed<Snapshot>(flags.store, when);
  print(table_of(snapshot, flags.print, flags.filter), snapshot, flags, config);
  return kAllWell;
}

ExitCode run_diff(const Flags& flags) {
  const Config config = flags.to_config();
  const When when = when_of(flags, config);
  if (when.until) throw InputError("a diff cannot be cut at a trade time");
  if (!flags.urls.empty())
    return print_remote("diff",
                        {{"since", flags.since},
                         {"timezone", config.input.timezone},
                         {"account", flags.filter.account},
                         {"symbol", flags.filter.symbol}},
                        flags, when);
  auto& until = never_destroyed<Snapshot>(flags.store, when);
  const Snapshot since(flags.store, read_since(flags.since, until, config.input));
  print(changes_between(since, until, flags.filter), until, flags, config);
  return kAllWell;
}

ExitCode run_explain(const Flags& flags) {
  const Config config = flags.to_config();
  const When when = when_of(flags, config);
  if (!flags.urls.empty()) {
    try {
      return print_remote("explain", {{"id", flags.id}}, flags, when);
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
