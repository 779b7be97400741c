#include "cli/syntax.hpp"

namespace deltamatch {
namespace {

CLI::App& add_replay(CLI::App& app, Flags& flags) {
  CLI::App& replay =
      *app.add_subcommand("replay", "Match the trades in files, and print what is left unmatched");
  replay.add_option("files", flags.files, "CSV, JSON or FIX, plain or as .gz or .zst; - is standard input")
      ->required()
      ->type_name("FILE");
  add_method_flag(replay, flags);
  replay
      .add_option("--print", flags.print,
                  "The table for standard output. Default: unmatched, or none with --out")
      ->check(is_table(7));
  replay
      .add_option("--out", flags.out,
                  "Write unmatched.csv, matches.csv, positions.csv, warnings.csv and rejects.csv here")
      ->type_name("DIR");
  replay.add_flag(
      "--strict", flags.strict,
      "Exit with 1 if there is any warning. This is not [store] strict, which rejects unknown columns");
  replay.add_option("--store", flags.store, "Add the trades to the store here, making it if need be")
      ->type_name("DIR");
  auto* to =
      replay
          .add_option("--to", flags.url, "Send the trades to a running server, or to a cluster at nats://…")
          ->type_name("URL")
          ->excludes("--store", "--out", "--method");
  replay.add_option("--speed", flags.speed, "This many times as fast as they traded. Default: no waiting")
      ->type_name("X")
      ->check(CLI::Range(1e-6, 1e12))
      ->needs(to);
  add_write_flags(replay, flags);
  add_stream_flag(replay, flags);
  add_client_flags(replay, flags);
  add_common_flags(replay, flags);
  add_input_flags(replay, flags.input);
  return replay;
}

void add_desk_flags(CLI::App& statement, CLI::App& breaks, CLI::App& sign_off, Flags& flags) {
  statement.add_option("file", flags.files, "- is standard input")
      ->required()
      ->expected(1)
      ->type_name("FILE");
  statement
      .add_option("--counterparty", flags.counterparty, "Whose it is, as --config or the store names them")
      ->type_name("NAME");
  auto* date =
      statement
          .add_option("--date", flags.trade_date, "The date that it covers, even if it has no row of it")
          ->type_name("DATE");
  auto* replace = statement.add_flag("--replace", flags.replace,
                                     "It takes the place of what they gave before for its dates");
  statement.add_flag("--positions", flags.are_positions, "It lists what is held at the end of --date")
      ->needs(date)
      ->excludes(replace);
  statement.add_option("--rules", flags.rules, "For accounts of no counterparty. The store remembers them")
      ->type_name("FILE");
  add_input_flags(statement, flags.input);

  std::vector<std::string> actions{"list"};
  for (const auto& [name, kind] : kBreakActions) actions.emplace_back(name);
  breaks.add_option("action", flags.action)->required()->check(CLI::IsMember(actions));
  breaks.add_option("seq", flags.breaks, "Of each break; for undo, of the action")->transform(whole_number());
  breaks.add_option("--reason,--note,--to", flags.text, "Why; the note; or to whom it is assigned")
      ->type_name("TEXT");
  breaks.add_option("--version", flags.version, "Refuse a break that has changed since this version")
      ->type_name("N")
      ->transform(whole_number());
  breaks.add_option("--account", flags.filter.account, "List only this account, or those that fit a pattern");
  breaks.add_option("--symbol", flags.filter.symbol, "List only this symbol, or those that fit a pattern");

  sign_off.add_option("date", flags.trade_date, "A trade date")->required();
  sign_off
      .add_option("--account", flags.accounts,
                  "Only this account, or those that fit a pattern. Give it once for each")
      ->allow_extra_args(false);
  sign_off.add_option("--counterparty", flags.counterparty, "Only its accounts")->type_name("NAME");
  sign_off.add_option("--reason", flags.text, "Why it is signed while something is still open")
      ->type_name("TEXT");
  sign_off.add_option("--timezone", flags.input.timezone, "In which the day ends. Default: UTC")
      ->type_name("ZONE");
  for (CLI::App* command : {&breaks, &sign_off})
    command->add_option("--partition", flags.partition, "In a cluster")
        ->type_name("K")
        ->transform(whole_number());
  for (CLI::App* command : {&statement, &breaks, &sign_off}) add_write_flags(*command, flags);
}

void add_store_commands(CLI::App& app, Flags& flags, Commands& commands) {
  const auto add = [&](const char* name, ExitCode (*action)(const Flags&), const char* help) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help);
    CLI::App& place = *command.add_option_group("Where")->require_option(1);
    place.add_option("--store", flags.store, "The store's directory")->type_name("DIR");
    if (action != run_roll && action != run_verify && action != run_vacuum && action != run_restore) {
      place.add_option("--url", flags.urls, "A running server, or a cluster's workers joined by commas")
          ->type_name("URL")
          ->allow_extra_args(false);
      add_client_flags(command, flags);
    }
    add_common_flags(command, flags);
    commands.emplace_back(&command, action);
    return command;
  };
  CLI::App& show = add("show", run_show, "Print a table of a store, now or in the past");
  show.add_option("table", flags.print)->required()->check(is_table());
  show.add_option("--account", flags.filter.account, "Only this account, or those that fit a pattern");
  show.add_option("--symbol", flags.filter.symbol, "Only this symbol, or those that fit a pattern");
  add_when_flags(show, flags);

  CLI::App& explain =
      add("explain", run_explain, "Print a trade's source, edits, matches and what is left of it");
  explain.add_option("id", flags.id, "The id of the trade, or of an edit of it")->required();
  add_when_flags(explain, flags);

  CLI::App& diff =
      add("diff", run_diff, "Print what changed since a version or a sign-off, by whom, and its effect");
  diff.add_option("--since", flags.since, "For a date: its sign-off, or else its start")
      ->required()
      ->type_name("VERSION|DATE");
  diff.add_option("--account", flags.filter.account, "Only this account, or those that fit a pattern");
  diff.add_option("--symbol", flags.filter.symbol, "Only this symbol, or those that fit a pattern");
  add_when_flags(diff, flags);
  CLI::App& statement =
      add("statement", run_statement, "Book a counterparty's statement of trades or positions");
  CLI::App& breaks = add("breaks", run_breaks, "List the open breaks, or act on some");
  add_desk_flags(statement, breaks, add("sign-off", run_sign_off, "Record that a day is done"), flags);

  add("roll", run_roll, "Seal the day into a compressed file");
  add("verify", run_verify, "Check every byte of a store, and its books against its rows");
  add("vacuum", run_vacuum, "Set aside the days past retention, and delete those set aside long enough")
      .add_flag("--dry-run", flags.dry_run, "Only say what would be done");

  CLI::App& restore = add("restore", run_restore, "Write a store's history up to a version into a new store");
  restore.add_option("--version", flags.version, "The last version to keep")
      ->required()
      ->type_name("N")
      ->transform(whole_number());
  restore.add_option("--to", flags.to, "An empty or new directory")->required()->type_name("DIR");
}

void add_file_commands(CLI::App& app, Flags& flags, Commands& commands) {
  CLI::App& reconcile =
      *app.add_subcommand("reconcile", "Compare our trades with the other side's, and print the breaks");
  reconcile.add_option("ours", flags.ours, "A file of trades, or a store")->required();
  reconcile.add_option("theirs", flags.theirs, "Their file of trades");
  reconcile.add_option("--positions", flags.positions, "Compare open positions with this file's")
      ->type_name("FILE");
  reconcile
      .add_option("--counterparty", flags.counterparty, "Its accounts, profile and rules, from --config")
      ->type_name("NAME");
  reconcile.add_option("--rules", flags.rules, "Tolerances, windows and aliases, in TOML")->type_name("FILE");
  reconcile.add_option("--trade-date", flags.trade_date, "Only this date; with --positions, as at its end")
      ->type_name("DATE");
  reconcile.add_option("--print", flags.print, "Default: breaks")
      ->check(CLI::IsMember({"breaks", "pairs", "fixes", "awaiting"}));
  reconcile
      .add_option("--out", flags.out,
                  "Also write breaks.csv, pairs.csv, fixes.csv, rejects.csv and report.html here")
      ->type_name("DIR");
  add_common_flags(reconcile, flags);
  add_input_flags(reconcile, flags.input);
  add_input_flags(reconcile, flags.ours_input, "ours");
  add_input_flags(reconcile, flags.theirs_input, "theirs");
  commands.emplace_back(&reconcile, run_reconcile);

  CLI::App& inspect = *app.add_subcommand("inspect", "Show how a file is read, as a profile to start from");
  inspect.add_option("file", flags.ours, "A file of trades")->required();
  inspect.add_option("--write-profile", flags.out, "Write the profile here, not after the description")
      ->type_name("FILE");
  add_common_flags(inspect, flags);
  add_input_flags(inspect, flags.input);
  commands.emplace_back(&inspect, run_inspect);
}

void add_report_command(CLI::App& app, Flags& flags, Commands& commands) {
  CLI::App& report = *app.add_subcommand("report", "Print a period's P&L, or the gain on each close");
  report.add_option("report", flags.action)->required()->check(CLI::IsMember({"pnl", "gains"}));
  report.add_option("files", flags.files, "Of trades")->type_name("FILE");
  report.add_option("--store", flags.store, "In place of files")->type_name("DIR");
  report.add_option("--url", flags.urls, "A running server, in place of files")
      ->type_name("URL")
      ->allow_extra_args(false)
      ->excludes("--store");
  report.add_option("--from", flags.from, "The first trade date. Default: that of the first trade")
      ->type_name("DATE");
  report.add_option("--to", flags.to, "The last trade date. Default: that of the last trade or mark")
      ->type_name("DATE");
  report
      .add_option("--by", flags.by,
                  "Any of account, symbol, group, day, month, year and the attributes. Default: account")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  report.add_option("--marks", flags.marks, "Prices, as date,symbol,price")
      ->type_name("FILE")
      ->allow_extra_args(false);
  report.add_option("--base", flags.base, "The currency to convert to")->type_name("CURRENCY");
  report.add_option("--rates", flags.rates, "As date,currency,rate, or the European Central Bank's file")
      ->type_name("FILE")
      ->allow_extra_args(false);
  report.add_option("--only-account", flags.filter.account, "Only this account, or those that fit a pattern");
  report.add_option("--symbol", flags.filter.symbol, "Only this symbol, or those that fit a pattern");
  report.add_option("--version", flags.version, "As a store knew it at this version")
      ->type_name("N")
      ->transform(whole_number());
  report.add_option("--as-of", flags.as_of, "As a store knew it at this commit time")
      ->type_name("TIME")
      ->excludes("--version");
  report.add_option("--print", flags.print, "Default: the report named")
      ->check(CLI::IsMember({"pnl", "gains", "warnings"}));
  report.add_flag("--strict", flags.strict, "Exit with 1 if there is any warning");
  add_method_flag(report, flags);
  add_client_flags(report, flags);
  add_common_flags(report, flags);
  add_input_flags(report, flags.input);
  report.get_option("--method")->excludes("--store", "--url");
  report.callback([&flags] {
    // A store's trades all have their accounts, so there it can only mean the filter, as it does for `show`.
    if (flags.files.empty() && flags.filter.account.empty()) flags.filter.account = flags.input.account;
  });
  commands.emplace_back(&report, run_report);
}

void add_live_commands(CLI::App& app, Flags& flags, Commands& commands) {
  CLI::App& serve = *app.add_subcommand("serve", "Book trades as they come, and publish the unmatched rows");
  serve.add_option("--store", flags.store, "Default: ./deltamatch-data")->type_name("DIR");
  serve.add_option("--listen", flags.listen, "Default: 127.0.0.1:7400")->type_name("HOST:PORT");
  serve.add_option("--follow", flags.followed, "A growing file, or a folder that files are dropped into")
      ->type_name("PATH");
  serve.add_option("--tokens", flags.tokens, "As `deltamatch token` writes it")->type_name("FILE");
  serve.add_option("--rules", flags.rules, "For reconciling statements. The store remembers them")
      ->type_name("FILE");
  serve.add_option("--tls-cert", flags.tls.certificate, "A certificate chain in PEM")->type_name("FILE");
  serve.add_option("--tls-key", flags.tls.key, "Its key. Default: in the same file")->type_name("FILE");
  add_nats_flags(serve, flags);
  serve.add_option("--partition", flags.partition, "The partition that this worker keeps, from 0")
      ->type_name("K")
      ->transform(whole_number());
  serve.add_flag("--demo", flags.demo, "Show a made-up fund, in a temporary store")
      ->excludes("--store", "--follow", "--nats");
  add_method_flag(serve, flags);
  add_common_flags(serve, flags);
  add_input_flags(serve, flags.input);
  commands.emplace_back(&serve, run_serve);

  CLI::App& token = *app.add_subcommand("token", "Make a named token for a server, and print it");
  token.add_option("name", flags.author, "The author of what is written with it")->required();
  token.add_option("--role", flags.role)->required()->check(CLI::IsMember({"reader", "writer", "approver"}));
  token.add_option("--tokens", flags.tokens, "The file to add its hash to")->required()->type_name("FILE");
  commands.emplace_back(&token, run_token);

  CLI::App& follow =
      *app.add_subcommand("follow", "Print a server's unmatched rows, and then each change to them");
  follow.add_option("url", flags.urls, "As http://127.0.0.1:7400, or a cluster's workers")->required();
  follow
      .add_option("--after", flags.after,
                  "Start after this version, or one for each partition, and not from a snapshot")
      ->type_name("VERSION");
  follow.add_option("--account", flags.filter.account, "Only this account, or those that fit a pattern");
  add_client_flags(follow, flags);
  add_common_flags(follow, flags);
  commands.emplace_back(&follow, run_follow);
}

void add_cluster_commands(CLI::App& app, Flags& flags, Commands& commands) {
  CLI::App& cluster =
      *app.add_subcommand("cluster", "Partitions and standbys on NATS JetStream")->require_subcommand(1);
  const auto add = [&](const char* name, ExitCode (*action)(const Flags&), const char* help) -> CLI::App& {
    CLI::App& command = *cluster.add_subcommand(name, help);
    add_nats_flags(command, flags);
    add_common_flags(command, flags);
    commands.emplace_back(&command, action);
    return command;
  };
  CLI::App& init = add("init", run_cluster_init,
                       "Make the stream, or give its workers new multipliers or [store] settings");
  init.add_option("--partitions", flags.partitions, "It cannot be changed later")
      ->required()
      ->transform(whole_number())
      ->check(CLI::Range(1U, kMostPartitions));
  init.add_option(
          "--together", flags.together,
          "Accounts that transfer to each other, and so share a partition. Give it once for each group")
      ->type_name("A,B")
      ->allow_extra_args(false);
  init.add_option("--replicas", flags.replicas, "Default: 3")->check(CLI::Range(1U, 5U));
  init.add_option("--keep-days", flags.keep_days, "How long the stream keeps a message. Default: for ever")
      ->transform(whole_number())
      ->check(CLI::Range(1U, 36'500U));
  add_method_flag(init, flags);
  add("roll", run_cluster_roll, "Seal the day in every partition");
  add("vacuum", run_cluster_vacuum, "Vacuum every partition");
}

}  // namespace

Commands add_commands(CLI::App& app, Flags& flags) {
  Commands commands{{&add_replay(app, flags), run_replay}};
  add_report_command(app, flags, commands);
  add_file_commands(app, flags, commands);
  add_store_commands(app, flags, commands);
  add_live_commands(app, flags, commands);
  add_cluster_commands(app, flags, commands);
  return commands;
}

}  // namespace deltamatch
