#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "cli/commands.hpp"

namespace deltamatch {
namespace {

void add_common_flags(CLI::App& command, Flags& flags) {
  command.add_option("--config", flags.config, "Settings in TOML: methods by account, multipliers, input")
      ->type_name("FILE");
  command.add_option("--format", flags.format, "Default: table on a terminal, else csv")
      ->check(CLI::IsMember({"table", "csv", "json"}));
  command.add_option("--threads", flags.threads, "Default: one for each processor")
      ->check(CLI::Range(1U, kMaxThreads));
}

void add_input_flags(CLI::App& command, ReadOptions& input) {
  const auto add = [&](const char* name, std::string& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->group("Input");
  };
  add("--profile", input.profile, "NAME|FILE",
      "How the source writes its rows. Default: chosen by the header");
  add("--timezone", input.timezone, "ZONE",
      "For times with no zone, and trade dates. Default: the profile's, else UTC");
  add("--date-order", input.date_order, "ORDER", "For dates such as 03/04/2026")
      ->check(CLI::IsMember({"dmy", "mdy"}));
  add("--decimal", input.decimal, "MARK", "For numbers such as 1,250")
      ->check(CLI::IsMember({"point", "comma"}));
  add("--encoding", input.encoding, "NAME", "Default: UTF-8, or what a byte-order mark says");
  add("--account", input.account, "ACCOUNT", "For trades that name none");
  add("--currency", input.currency, "CURRENCY", "For trades that name none");
}

CLI::App& add_replay(CLI::App& app, Flags& flags) {
  CLI::App& replay =
      *app.add_subcommand("replay", "Match the trades in files, and print what is left unmatched");
  replay.add_option("files", flags.files, "CSV, JSON or FIX, plain or as .gz or .zst; - is standard input")
      ->required()
      ->type_name("FILE");
  replay.add_option("--method", flags.method, "Which lot closes first. Default: fifo")
      ->transform(CLI::IsMember({"fifo", "lifo", "hifo", "lofo", "average"}, CLI::ignore_case));
  replay
      .add_option("--print", flags.print,
                  "The table for standard output. Default: unmatched, or none with --out")
      ->check(CLI::IsMember({"unmatched", "matches", "positions", "daily", "pending", "rejects"}));
  replay
      .add_option("--out", flags.out, "Write unmatched.csv, matches.csv, positions.csv and rejects.csv here")
      ->type_name("DIR");
  replay.add_option("--store", flags.store, "Add the trades to the store here, making it if need be")
      ->type_name("DIR");
  add_common_flags(replay, flags);
  add_input_flags(replay, flags.input);
  return replay;
}

std::string whole_number(const std::string& text) {
  return text.empty() || text.size() > 19 || text.find_first_not_of("0123456789") != std::string::npos
             ? "must be a whole number"
             : "";
}

using Commands = std::vector<std::pair<const CLI::App*, ExitCode (*)(const Flags&)>>;

void add_when_flags(CLI::App& command, Flags& flags) {
  auto* version =
      command.add_option("--version", flags.version, "What was known at this version")->type_name("N");
  version->check(whole_number);
  command.add_option("--as-of", flags.as_of, "What was known at this commit time")
      ->type_name("TIME")
      ->excludes(version);
  command.add_option("--until", flags.until, "Leave out the trades after this time")->type_name("TIME");
  command.add_option("--timezone", flags.input.timezone, "For those times. Default: UTC")->type_name("ZONE");
}

void add_store_commands(CLI::App& app, Flags& flags, Commands& commands) {
  const auto add = [&](const char* name, ExitCode (*action)(const Flags&), const char* help) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help);
    command.add_option("--store", flags.store, "The store's directory")->required()->type_name("DIR");
    add_common_flags(command, flags);
    commands.emplace_back(&command, action);
    return command;
  };
  CLI::App& show = add("show", run_show, "Print a table of a store, now or in the past");
  show.add_option("table", flags.print)
      ->required()
      ->check(CLI::IsMember({"unmatched", "matches", "positions", "daily", "pending"}));
  show.add_option("--account", flags.filter.account, "Only this account");
  show.add_option("--symbol", flags.filter.symbol, "Only this symbol");
  add_when_flags(show, flags);

  CLI::App& explain =
      add("explain", run_explain, "Print a trade's source, edits, matches and what is left of it");
  explain.add_option("id", flags.id, "The id of the trade, or of an edit of it")->required();
  add_when_flags(explain, flags);

  add("roll", run_roll, "Seal the day into a compressed file");
  add("verify", run_verify, "Check every byte of a store, and its books against its rows");
  add("vacuum", run_vacuum, "Set aside the days past retention, and delete those set aside long enough")
      .add_flag("--dry-run", flags.dry_run, "Only say what would be done");

  CLI::App& restore = add("restore", run_restore, "Write a store's history up to a version into a new store");
  restore.add_option("--version", flags.version, "The last version to keep")
      ->required()
      ->type_name("N")
      ->check(whole_number);
  restore.add_option("--to", flags.to, "An empty or new directory")->required()->type_name("DIR");
}

int run(int argc, char** argv) {
  CLI::App app("Matches opening and closing trades, and publishes the rows that are left.", "deltamatch");
  app.set_version_flag("--version", "deltamatch " DELTAMATCH_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 all is well; 1 finished, with rejected rows or pending edits; 2 could not run.");
  Flags flags;
  Commands commands{{&add_replay(app, flags), run_replay}};
  add_store_commands(app, flags, commands);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kAllWell : kCouldNotRun;
  }
  for (const auto& [command, action] : commands) {
    if (command->parsed()) return action(flags);
  }
  std::cerr << app.help();
  return kCouldNotRun;
}

}  // namespace
}  // namespace deltamatch

int main(int argc, char** argv) {
  // Past a limit on file size, a write should fail like any other, and the drafts be removed.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    return deltamatch::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "deltamatch: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "deltamatch: " << error.what() << '\n';
  }
  return deltamatch::kCouldNotRun;
}
