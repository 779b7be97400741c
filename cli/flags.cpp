#include <pwd.h>
#include <unistd.h>

#include "cli/commands.hpp"

namespace deltamatch {

Config Flags::to_config() const {
  Config merged = config.empty() ? Config() : read_config(config);
  if (!method.empty()) merged.store.method = parse_method(method);
  merged.input = overlay(input, merged.input);
  if (!rules.empty()) merged.serve.rules = rules;
  if (threads != 0) merged.threads = threads;
  if (!nats.empty() || is_nats_url(url)) merged.nats.url = nats.empty() ? url : nats;
  if (!stream.empty()) merged.nats.stream = stream;
  if (partition) merged.nats.partition = partition;
  if (format == "xlsx" && out.empty() && isatty(STDOUT_FILENO) != 0)
    throw InputError("a workbook is not for a terminal: add > NAME.xlsx");
  return merged;
}

std::string Flags::author_or_user() const {
  const passwd* user = author.empty() ? getpwuid(geteuid()) : nullptr;
  return !author.empty() ? author : user != nullptr ? user->pw_name : "uid " + std::to_string(geteuid());
}

std::string format_name(TableFormat format) {
  if (format == TableFormat::kWorkbook) return "xlsx";
  return format == TableFormat::kCsv ? "csv" : format == TableFormat::kJson ? "array" : "table";
}

TableFormat Flags::table_format() const {
  if (format == "json") return TableFormat::kJson;
  if (format == "xlsx") return TableFormat::kWorkbook;
  const bool aligned = format.empty() ? isatty(STDOUT_FILENO) != 0 : format == "table";
  return aligned ? TableFormat::kAligned : TableFormat::kCsv;
}

}  // namespace deltamatch
