#include "cli/commands.hpp"
#include "cli/out_folder.hpp"
#include "cli/report.hpp"
#include "replay/paced_replay.hpp"
#include "tables/write_table.hpp"
#include "store/reader.hpp"
#include "store/writer.hpp"

namespace deltamatch {
namespace {

/// The largest is first, so that the disk takes it while the others are made.
constexpr std::array<std::string_view, 4> kOutFiles{"matches.csv", "unmatched.csv", "positions.csv",
                                                    "rejects.csv"};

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
  const Seq before = writer_of(store).engine().version();
  try {
    return load(store, flags, config);
  } catch (const InputError& error) {
    const Seq after = writer_of(store).engine().version();
    if (after == before) throw;
    throw InputError(error.what() + ("\nwhat came before that was booked: the store is at version " +
                                     std::to_string(after)));
  }
}

void print_rejects(const ReplaySummary& summary, const Flags& flags, const Config& config) {
  StandardOutput output;
  write_table(rejects_table(summary.rejects), flags.table_format(), output, config.threads);
}

ExitCode replay_to_cluster(const Flags& flags, const Config& config) {
  if (!flags.print.empty() && flags.print != "rejects")
    throw InputError("a cluster's tables are its workers': use `show " + flags.print + " --url`");
  const Stop never;
  Cluster cluster(config.nats, never);
  const ReplaySummary summary = with_progress(config, [&](const ReplayOptions& options) {
    return replay_to(cluster, flags.files, options, flags.speed);
  });
  if (!flags.print.empty()) print_rejects(summary, flags, config);
  return report_published(summary);
}

ExitCode replay_to_server(const Flags& flags, const Config& config) {
  const Stop never;
  Remote server({flags.url, flags.token_file, flags.authority_file}, never);
  const ReplaySummary summary = with_progress(config, [&](const ReplayOptions& options) {
    return replay_to(server, flags.files, options, config.settings(), flags.speed);
  });
  if (flags.print == "rejects") {
    print_rejects(summary, flags, config);
  } else {
    print_from(server, flags.print.empty() ? "unmatched" : flags.print, {}, flags.table_format());
  }
  return report(summary, server);
}

}  // namespace

ExitCode run_replay(const Flags& flags) {
  const Config config = flags.to_config();
  if (is_nats_url(flags.url)) return replay_to_cluster(flags, config);
  if (!flags.url.empty()) return replay_to_server(flags, config);
  OutFolder out(flags.out, kOutFiles);

  ReplaySummary summary;
  Core* core = nullptr;
  if (flags.store.empty()) {
    auto& engine = never_destroyed<Engine>(config.settings());
    summary = load(engine, flags, config);
    core = &core_of(engine);
  } else {
    auto& store = never_destroyed<Store>(flags.store, config.store);
    report(store.notices());
    const auto on_opening = std::ssize(store.notices());
    summary = load_into(store, flags, config);
    report({store.notices().begin() + on_opening, store.notices().end()});
    core = &writer_of(store).core();
  }
  const EngineTables tables(*core, {});
  const auto write = [&](std::string_view name, TableFormat format, Output& output) {
    recall_for_table(*core, name, {});
    write_table(name == "rejects" ? rejects_table(summary.rejects) : tables.make(name), format, output,
                config.threads);
  };

  for (std::size_t i = 0; i < out.files.size(); ++i)
    write(std::filesystem::path(kOutFiles.at(i)).stem().string(), TableFormat::kCsv, out.files[i]);
  out.publish();
  if (!flags.print.empty() || out.files.empty()) {
    StandardOutput output;
    write(flags.print.empty() ? "unmatched" : flags.print, flags.table_format(), output);
  }
  return report(summary, *core);
}

}  // namespace deltamatch
