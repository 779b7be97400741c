#include "cli/shared_flags.hpp"

namespace deltamatch {

/// The library would read `010` as octal, and a store's file names pad versions with zeros.
CLI::Validator whole_number() {
  const auto to_decimal = [](std::string& text) -> std::string {
    if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos)
      return "must be a whole number";
    text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
    return text.size() > 19 ? "is too large" : "";
  };
  return {to_decimal, ""};
}

void add_common_flags(CLI::App& command, Flags& flags) {
  command.add_option("--config", flags.config, "Settings in TOML: methods by account, multipliers, input")
      ->type_name("FILE");
  command.add_option("--format", flags.format, "Default: table on a terminal, else csv")
      ->check(CLI::IsMember({"table", "csv", "json", "xlsx"}));
  command.add_option("--threads", flags.threads, "Default: one for each processor")
      ->transform(whole_number())
      ->check(CLI::Range(1U, kMaxThreads));
}

void add_input_flags(CLI::App& command, ReadOptions& input, const std::string& side) {
  const auto add = [&](const char* name, std::string& value, const char* type, const char* help) {
    if (side.empty()) return command.add_option(name, value, help)->type_name(type)->group("Input");
    return command.add_option("--" + side + (name + 1), value)
        ->type_name(type)
        ->group("Input, for " + side + " alone");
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
  add("--sheet", input.sheet, "PATTERN", "Which sheet of a workbook");
  add("--table", input.table, "PATTERN", "Which of a file's tables, by the title above it");
  command
      .add_option(side.empty() ? "--column" : "--" + side + "-column", input.columns,
                  side.empty() ? "Which column holds a field, as price='Avg Px'. Give it once a field" : "")
      ->type_name("FIELD=HEADER")
      ->allow_extra_args(false)
      ->group(side.empty() ? "Input" : "Input, for " + side + " alone");
  add("--instruments", input.instruments, "FILE", "A table of multipliers, options' terms and aliases");
  add("--premium", input.premium, "RULE",
      "At an exercise or assignment. Default: carry it into the delivery's price")
      ->check(CLI::IsMember({"carry", "realize"}));
}

void add_client_flags(CLI::App& command, Flags& flags) {
  command.add_option("--token-file", flags.token_file, "The server's token. Default: DELTAMATCH_TOKEN")
      ->type_name("FILE");
  command.add_option("--tls-ca", flags.authority_file, "Whom to trust for https. Default: the system's list")
      ->type_name("FILE");
}

void add_stream_flag(CLI::App& command, Flags& flags) {
  command.add_option("--stream", flags.stream, "The cluster's stream. Default: deltamatch")
      ->type_name("NAME");
}

void add_nats_flags(CLI::App& command, Flags& flags) {
  command.add_option("--nats", flags.nats, "NATS servers, joined by commas")->type_name("URL");
  add_stream_flag(command, flags);
}

void add_method_flag(CLI::App& command, Flags& flags) {
  command.add_option("--method", flags.method, "Which lot closes first. Default: fifo")
      ->transform(CLI::IsMember({"fifo", "lifo", "hifo", "lofo", "average"}, CLI::ignore_case));
}

CLI::IsMember is_table(std::size_t among_first) {
  return CLI::IsMember(std::vector<std::string>(kTables.begin(), kTables.begin() + among_first));
}

void add_write_flags(CLI::App& command, Flags& flags) {
  command
      .add_option("--author", flags.author,
                  "Default: the system's user. A server with tokens names the token")
      ->type_name("NAME");
  command.add_flag("--dry-run", flags.dry_run, "Print what it would change, and write nothing");
}

void add_when_flags(CLI::App& command, Flags& flags) {
  auto* version =
      command.add_option("--version", flags.version, "What was known at this version")->type_name("N");
  version->transform(whole_number());
  command.add_option("--as-of", flags.as_of, "What was known at this commit time")
      ->type_name("TIME")
      ->excludes(version);
  command.add_option("--until", flags.until, "Leave out the trades after this time")->type_name("TIME");
  command.add_option("--timezone", flags.input.timezone, "For those times. Default: UTC")->type_name("ZONE");
  command.add_option("--date-order", flags.input.date_order, "For those times, if they are as 03/04/2026")
      ->type_name("ORDER")
      ->check(CLI::IsMember({"dmy", "mdy"}));
}

}  // namespace deltamatch
