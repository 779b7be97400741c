#include <iostream>

#include "cli/commands.hpp"
#include "cli/out_folder.hpp"
#include "cli/report.hpp"
#include "client/remote.hpp"
#include "cluster/message.hpp"
#include "cluster/outbox.hpp"
#include "deltamatch/changes.hpp"
#include "deltamatch/wire.hpp"
#include "replay/paced_replay.hpp"

namespace deltamatch {
namespace {

/// The largest is first, so that the disk takes it while the others are made.
constexpr std::array<std::string_view, 5> kOutFiles{"matches.csv", "unmatched.csv", "positions.csv",
                                                    "warnings.csv", "rejects.csv"};

/// `run` is given the options.
template <class Run>
ReplaySummary with_progress(const Config& config, Run run) {
  ProgressBar bar;
  return run(
      {config.input, config.threads, [&](std::uint64_t rows, double share) { bar.show(rows, share); }});
}

template <class Target>
ReplaySummary load(Target& target, const Flags& flags, const Config& config) {
  return with_progress(config,
                       [&](const ReplayOptions& options) { return replay(target, flags.files, options); });
}

ReplaySummary load_into(Store& store, const Flags& flags, const Config& config) {
  const Seq before = store.version();
  try {
    return load(store, flags, config);
  } catch (const InputError& error) {
    const Seq after = store.version();
    if (after == before) throw;
    throw InputError(error.what() + ("\nwhat came before that was booked: the store is at version " +
                                     std::to_string(after)));
  }
}

void print_rejects(const ReplaySummary& summary, const Flags& flags, const Config& config) {
  StandardOutput output;
  rejects_table(summary.rejects).write(flags.table_format(), output, config.threads);
}

ReplaySummary send(const Destination& destination, const Flags& flags, const Config& config) {
  return with_progress(config, [&](const ReplayOptions& options) {
    return replay_paced(destination, flags.files, options, flags.speed);
  });
}

ExitCode replay_to_cluster(const Flags& flags, const Config& config) {
  if (!flags.print.empty() && flags.print != "rejects")
    throw InputError("a cluster's tables are its workers': use `show " + flags.print + " --url`");
  if (flags.strict)
    throw InputError("a cluster's warnings are its workers': use `show warnings --url`, not --strict");
  const Stop never;
  Cluster cluster(config.nats, never);
  Outbox outbox(cluster, {never}, author_part(flags.author));
  // What counts as accepted has only been published.
  const auto publish = [&](Rows& rows, std::size_t first, std::size_t end) {
    Receipt receipt;
    receipt.rejects = outbox.add(rows, first, end);
    receipt.accepted = end - first - receipt.rejects.size();
    outbox.send();
    return receipt;
  };
  ReplaySummary summary = send(
      {1, {.multipliers = cluster.settings.multipliers}, publish, [&] { outbox.finish(); }}, flags, config);
  if (outbox.edits_to_all() > 0)
    summary.notes.push_back(std::to_string(outbox.edits_to_all()) +
                            " of the edits name no account: the workers reject any that is not of an event "
                            "for all accounts");
  if (!flags.print.empty()) print_rejects(summary, flags, config);
  return report_published(summary);
}

ExitCode replay_to_server(const Flags& flags, const Config& config) {
  const Stop never;
  Remote server(flags.remote(flags.url), never);
  const auto status = server.ask({{"v1", "status"}});
  const std::string store = text_at(status, "store");
  const auto post = [&](Rows& rows, std::size_t first, std::size_t end) {
    return server.post(store, to_wire(rows, first, end));
  };
  const ReplaySummary summary =
      send({status["version"].get_uint64().value() + 1, config.settings(), post}, flags, config);
  if (flags.print == "rejects") {
    print_rejects(summary, flags, config);
  } else {
    print_from(server, flags.print.empty() ? "unmatched" : flags.print, {}, flags.table_format());
  }
  return report(summary, server, flags.strict);
}

/// Of an engine or a store.
template <class Books>
ExitCode write_tables(Books& books, const ReplaySummary& summary, OutFolder& out, const Flags& flags,
                      const Config& config) {
  Overview left = overview_of(books, kMostNamed);
  left.warnings.insert(left.warnings.begin(), summary.warnings.begin(), summary.warnings.end());
  const auto write = [&](std::string_view name, TableFormat format, Output& output) {
    (name == "rejects"    ? rejects_table(summary.rejects)
     : name == "warnings" ? warnings_table(left.warnings)
                          : table_of(books, name))
        .write(format, output, config.threads);
  };
  for (std::size_t i = 0; i < out.files.size(); ++i)
    write(std::filesystem::path(kOutFiles.at(i)).stem().string(), out.format, out.files[i]);
  out.publish();
  if (!flags.print.empty() || out.files.empty()) {
    StandardOutput output;
    write(flags.print.empty() ? "unmatched" : flags.print, flags.table_format(), output);
  }
  return report(summary, left, flags.strict);
}

ExitCode rehearse_on_server(const Flags& flags, const Config& config) {
  std::string body;
  const auto keep = [&](Rows& rows, std::size_t first, std::size_t end) {
    const std::string run = to_wire(rows, first, end);
    body += std::to_string(run.size()) + '\n' + run;
    return Receipt{0, end - first, 0, {}, {}};
  };
  const ReplaySummary summary = replay_paced({1, config.settings(), keep}, flags.files, {config.input}, 0);
  const Stop never;
  StandardOutput output;
  Remote(flags.remote(flags.url), never)
      .ask({{"v1", "trades"},
            {{"partial", "true"}, {"dry_run", "true"}, {"format", format_name(flags.table_format())}},
            {{"content-type", std::string(kWireRunsType)}},
            body},
           [&](std::string_view bytes) { output.write(bytes); });
  for (const Reject& reject : summary.rejects) report({to_string(reject)});
  return summary.rejects.empty() ? kAllWell : kNeedsAttention;
}

ExitCode rehearse_replay(const Flags& flags, const Config& config) {
  if (!flags.print.empty() || !flags.out.empty())
    throw InputError("--dry-run prints what would change, so it takes neither --print nor --out");
  if (!flags.url.empty() && !is_nats_url(flags.url)) return rehearse_on_server(flags, config);
  if (flags.store.empty())
    throw InputError(
        "--dry-run needs --store, or --to a server; in a cluster, the worker of the rows' partition");
  const Rehearsal rehearsal(flags.store);
  Store copy(rehearsal.folder(), config.store);
  const ReplaySummary summary = load(copy, flags, config);
  StandardOutput output;
  rehearsal.changes().write(flags.table_format(), output);
  Overview left = overview_of(copy, kMostNamed);
  left.warnings.insert(left.warnings.begin(), summary.warnings.begin(), summary.warnings.end());
  const ExitCode code = report(summary, left, flags.strict);
  std::cerr << "nothing was written\n";
  return code;
}

}  // namespace

ExitCode run_replay(const Flags& flags) {
  Config config = flags.to_config();
  config.store.author = flags.author_or_user();
  if (flags.dry_run) return rehearse_replay(flags, config);
  if (is_nats_url(flags.url)) return replay_to_cluster(flags, config);
  if (!flags.url.empty()) return replay_to_server(flags, config);
  OutFolder out(flags.out, kOutFiles, flags.table_format());
  if (flags.store.empty()) {
    auto& engine = never_destroyed<Engine>(config.settings());
    return write_tables(engine, load(engine, flags, config), out, flags, config);
  }
  auto& store = never_destroyed<Store>(flags.store, config.store);
  report(store.notices());
  const auto on_opening = std::ssize(store.notices());
  const ReplaySummary summary = load_into(store, flags, config);
  report({store.notices().begin() + on_opening, store.notices().end()});
  return write_tables(store, summary, out, flags, config);
}

}  // namespace deltamatch
