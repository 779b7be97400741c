// The commands of the daily reconciliation: statement, breaks, sign-off and token.
#include <fmt/format.h>

#include <iostream>

#include "cli/report.hpp"
#include "client/workers.hpp"
#include "deltamatch/changes.hpp"
#include "deltamatch/reconcile.hpp"
#include "deltamatch/wire.hpp"
#include "replay/row_counts.hpp"
#include "server/routes/access.hpp"
#include "system/output.hpp"
#include "values/json_string.hpp"

namespace deltamatch {
namespace {

/// On the store, or under `--dry-run` on a copy, whose changes it then prints.
ExitCode write_locally(const Flags& flags, const Config& config,
                       const std::function<ExitCode(LiveStore&)>& write) {
  const auto rehearsal = flags.dry_run ? std::make_unique<Rehearsal>(flags.store) : nullptr;
  StoreOptions options = config.store;
  options.create = !flags.files.empty();
  options.author = flags.author_or_user();
  ExitCode code = kAllWell;
  try {
    LiveStore store(rehearsal ? rehearsal->folder() : std::filesystem::path(flags.store), options,
                    {.warned = [](std::string_view notice) { report({std::string(notice)}); }});
    for (const DeskOrder& settings : config.desk_settings()) BreakDesk(store).carry_out(settings);
    code = write(store);
    const LiveStatus status = store.status();
    std::cerr << fmt::format("{}{} at version {}\n", rehearsal ? "nothing was written: there would be " : "",
                             counted(status.breaks, "open break"), status.version);
  } catch (const BreakDesk::Refused& refusal) {
    std::cerr << "deltamatch: " << refusal.what() << '\n';
    return kNeedsAttention;
  }
  StandardOutput output;
  if (rehearsal) rehearsal->changes().write(flags.table_format(), output);
  return code;
}

/// To a lone server, or to the workers of one partition, or of each.
ExitCode write_remotely(const Flags& flags, HttpClient::Request request, bool is_for_each_partition) {
  const Stop never;
  const Workers workers(flags.urls, flags.remote(""), never);
  if (flags.partition >= workers.partitions())
    throw InputError(fmt::format("the partitions are 0 to {}", workers.partitions() - 1));
  if (workers.partitions() > 1 && !flags.partition && !flags.breaks.empty())
    throw InputError("each partition has its own seqs: give the break's --partition");
  if (flags.dry_run)
    request.query.insert({{"dry_run", "true"}, {"format", format_name(flags.table_format())}});
  ExitCode code = kAllWell;
  const unsigned first = flags.partition.value_or(0);
  for (unsigned partition = first;
       partition < (is_for_each_partition && !flags.partition ? workers.partitions() : first + 1);
       ++partition) {
    Remote server(workers.choose(partition).remote, never);
    const std::string place = workers.is_cluster() ? fmt::format("partition {}: ", partition) : "";
    try {
      StandardOutput output;
      if (flags.dry_run) {
        server.ask(request, [&](std::string_view bytes) { output.write(bytes); });
        continue;
      }
      const auto reply = server.ask(request);
      for (const Warning& warning : warnings_in(reply["warnings"]))
        report({source_of(warning) + ": " + printable(warning.message)});
      if (reply["rejects"].is_array()) code = report({"some rows were rejected: see `show rejects`"});
      std::cerr << fmt::format("{}{}at version {}\n", place,
                               reply["accepted"].is_uint64()
                                   ? fmt::format("{} accepted, ", reply["accepted"].get_uint64().value())
                                   : "",
                               reply["version"].get_uint64().value());
    } catch (const Refusal& refusal) {
      if (refusal.status != 409 && refusal.status != 422) throw;
      std::cerr << "deltamatch: " << place << refusal.what() << '\n';
      code = kNeedsAttention;
    }
  }
  return code;
}

ExitCode carry_out_locally(const Flags& flags, const Config& config, const DeskOrder& order) {
  return write_locally(flags, config, [&](LiveStore& store) {
    BreakDesk(store).carry_out(order);
    return kAllWell;
  });
}

ReadOptions their_input(const Flags& flags, const Config& config) {
  const CounterpartyConfig* named = config.counterparty(flags.counterparty);
  return overlay(flags.input,
                 named != nullptr ? overlay(named->input, config.serve.statements) : config.serve.statements);
}

Query query_of(const ReadOptions& input) {
  return {{"timezone", input.timezone}, {"date_order", input.date_order},
          {"decimal", input.decimal},   {"encoding", input.encoding},
          {"account", input.account},   {"currency", input.currency},
          {"sheet", input.sheet},       {"table", input.table}};
}

std::string bytes_of(const std::string& path) try {
  const auto file = open_file(path);
  std::string bytes;
  std::array<char, 1 << 16> piece{};
  for (std::size_t count = file->read(piece); count > 0; count = file->read(piece))
    bytes.append(piece.data(), count);
  return bytes;
} catch (const InputError& error) {
  throw InputError(printable(path) + ": " + error.what());
}

ExitCode send_positions(const Flags& flags, const Config& config) {
  ReadOptions input = their_input(flags, config);
  input.profile = flags.input.profile;
  DeskOrder order{.kind = DeskOrder::Kind::kPositions, .counterparty = flags.counterparty};
  set_day(order, "--date", flags.trade_date, overlay(input, config.input));
  const std::string file = bytes_of(flags.files.front());
  if (!flags.urls.empty()) {
    if (!input.profile.empty() || !input.instruments.empty() || !input.columns.empty())
      throw InputError(
          "a server reads positions by their usual names: leave out --profile, --column and --instruments");
    Query query = query_of(input);
    query.insert({{"date", to_string(order.date)}, {"counterparty", flags.counterparty}});
    return write_remotely(flags, {{"v1", "positions"}, query, {}, file}, flags.dry_run);
  }
  MemoryBytes bytes(file);
  ReplaySummary summary;
  Reading reading(input);
  reading.undated = order.date;
  order.positions = read_held_positions(flags.files.front(), bytes, reading, summary);
  if (summary.rejects.empty()) return carry_out_locally(flags, config, order);
  for (const std::string& line : account_for(summary, {})) std::cerr << line << '\n';
  return report({"nothing was booked"});
}

/// A statement is booked whole or not at all.
struct ReadStatement {
  ReadStatement(const Flags& flags, const Config& config) {
    const ReplayOptions no_progress;
    RowCounts counts(1, no_progress);
    for_each_file(flags.files, Reading(their_input(flags, config)), config.settings(),
                  [&](RowReader& file, FileBytes& /*bytes*/) {
                    counts.count_start(file);
                    for (Rows rows; file.read(rows); rows = Rows())
                      counts.count_read(runs.emplace_back(std::move(rows)));
                  });
    summary = counts.take_summary();
  }

  ExitCode report_booked(Receipt receipt) {
    std::tie(summary.accepted, summary.duplicates) = std::tie(receipt.accepted, receipt.duplicates);
    summary.rejects = std::move(receipt.rejects);
    std::vector<std::string> lines = account_for(summary, {});
    // A replacement's own cancels are among the rows accepted, so the counts need not add up.
    lines.front() = fmt::format("{} read; {} booked, {} unchanged, {} rejected", summary.read,
                                summary.accepted, summary.duplicates, summary.rejects.size());
    for (const std::string& line : lines) std::cerr << line << '\n';
    return summary.rejects.empty() ? kAllWell : report({"nothing was booked"});
  }

  std::vector<Rows> runs;
  ReplaySummary summary;
};

}  // namespace

ExitCode run_statement(const Flags& flags) {
  const Config config = flags.to_config();
  if (flags.are_positions) return send_positions(flags, config);
  StatementTerms terms{flags.counterparty, flags.replace};
  if (DeskOrder dated; !flags.trade_date.empty()) {
    set_day(dated, "--date", flags.trade_date, config.input);
    terms.date = dated.date;
  }
  if (flags.urls.empty()) {
    ReadStatement read(flags, config);
    return write_locally(flags, config, [&](LiveStore& store) {
      Booking statement{read.runs, Booking::OnReject::kRefuseAll};
      BreakDesk(store).book_statement(statement, terms);
      return read.report_booked(std::move(statement.receipt));
    });
  }
  Query query{{"counterparty", terms.counterparty},
              {"replace", terms.replaces ? "true" : "false"},
              {"date", terms.date ? to_string(*terms.date) : ""}};
  const ReadOptions input = their_input(flags, config);
  // The server knows how its counterparty writes, unless it is told here.
  if (input.profile.empty() && input.instruments.empty() && input.columns.empty() && input.premium.empty()) {
    query.merge(query_of(input));
    query.emplace("source", flags.files.front());
    const std::string file = bytes_of(flags.files.front());
    return write_remotely(flags, {{"v1", "statements"}, query, {}, file}, false);
  }
  ReadStatement read(flags, config);
  std::string body;
  Receipt unread;
  for (Rows& rows : read.runs) {
    std::ranges::move(rows.rejects(), std::back_inserter(unread.rejects));
    const std::string run = to_wire(rows, 0, rows.size());
    body += std::to_string(run.size()) + '\n' + run;
  }
  if (!unread.rejects.empty()) return read.report_booked(std::move(unread));
  for (const Warning& warning : read.summary.warnings)
    report({printable(source_of(warning) + ": " + warning.message)});
  return write_remotely(
      flags, {{"v1", "statements"}, query, {{"content-type", std::string(kWireRunsType)}}, body}, false);
}

ExitCode run_breaks(const Flags& flags) {
  using enum DeskOrder::Kind;
  if (flags.action == "list") {
    Flags shown = flags;
    shown.print = "breaks";
    return run_show(shown);
  }
  const DeskOrder order{
      std::ranges::find(kBreakActions, flags.action, [](const auto& action) { return action.first; })->second,
      flags.breaks, std::string(trim(flags.text)), flags.version};
  const char* key = order.kind == kNote ? "note" : order.kind == kAssign ? "to" : "reason";
  if (order.breaks.empty())
    throw InputError(order.kind == kUndo ? "name the action by its seq, which `show resolutions` gives"
                                         : "name some breaks by their seq, which `breaks list` gives");
  if (order.text.empty() && order.kind != kAccept && order.kind != kUndo)
    throw InputError(fmt::format("give --{}", key));
  if (flags.urls.empty()) return carry_out_locally(flags, flags.to_config(), order);
  const std::string body =
      fmt::format(R"({{"seq":[{}],"{}":{}{}}})", fmt::join(order.breaks, ","), key, json_string(order.text),
                  order.seen_at ? fmt::format(R"(,"version":{})", *order.seen_at) : "");
  return write_remotely(flags, {{"v1", "breaks", flags.action}, {}, {}, body}, false);
}

ExitCode run_sign_off(const Flags& flags) {
  const Config config = flags.to_config();
  DeskOrder order{.kind = DeskOrder::Kind::kSignOff,
                  .text = std::string(trim(flags.text)),
                  .accounts = flags.accounts,
                  .counterparty = flags.counterparty};
  set_day(order, "the date", flags.trade_date, config.input);
  if (flags.urls.empty()) return carry_out_locally(flags, config, order);
  std::vector<std::string> accounts;
  std::ranges::transform(order.accounts, std::back_inserter(accounts), json_string);
  const std::string body =
      fmt::format(R"({{"date":"{}","accounts":[{}],"counterparty":{},"reason":{}}})", to_string(order.date),
                  fmt::join(accounts, ","), json_string(order.counterparty), json_string(order.text));
  return write_remotely(flags, {{"v1", "sign-off"}, {{"timezone", config.input.timezone}}, {}, body}, true);
}

ExitCode run_token(const Flags& flags) {
  StandardOutput().write(add_token(flags.tokens, flags.role, flags.author) + '\n');
  std::cerr << "only its hash is kept, so this is the one time that it is shown; a server takes it once it "
               "starts again\n";
  return kAllWell;
}

}  // namespace deltamatch
