#include "config/config.hpp"

#include <algorithm>
#include <filesystem>

#include "config/rules_file.hpp"
#include "config/serve_section.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

using namespace toml_table;

Method method_at(const toml::node& node) {
  const auto method = parse_method(text(node));
  if (!method) fail(node.source(), "the methods are fifo, lifo, hifo, lofo and average");
  return *method;
}

void read_store(const toml::table& store, StoreOptions& options) {
  allow_only(store, {"strict", "retention_days", "set_aside_days"});
  if (const auto* strict = store.get("strict")) options.strict = flag(*strict);
  if (const auto* days = store.get("retention_days"))
    options.retention = std::chrono::days(integer(*days, 0, kMostDaysKept));
  if (const auto* days = store.get("set_aside_days"))
    options.set_aside = std::chrono::days(integer(*days, 0, kMostDaysKept));
}

NatsConfig nats_in(const toml::table& nats, const std::filesystem::path& folder) {
  allow_only(nats, {"url", "stream", "partition", "credentials_file", "user", "secret_file", "tls_ca",
                    "tls_cert", "tls_key"});
  NatsConfig config;
  config.url = text(nats, "url");
  if (nats.contains("stream")) config.stream = text(nats, "stream");
  if (const auto* partition = nats.get("partition"))
    config.partition = integer(*partition, 0, kMostPartitions - 1);
  config.credentials_file = path_at(nats, "credentials_file", folder);
  config.user = text(nats, "user");
  config.secret_file = path_at(nats, "secret_file", folder);
  config.tls = {path_at(nats, "tls_cert", folder), path_at(nats, "tls_key", folder),
                path_at(nats, "tls_ca", folder)};
  return config;
}

CounterpartyConfig counterparty_in(const toml::table& entry, const std::filesystem::path& folder) {
  allow_only(entry, {"name", "accounts", "profile", "input", "rules", "folder", "replace"});
  CounterpartyConfig config{{text(required(entry, "name")), texts(required(entry, "accounts"))},
                            input_in(section(entry, "input"), folder),
                            path_at(entry, "folder", folder)};
  if (config.compared.name.empty() || config.compared.accounts.empty())
    fail(entry.source(), "a counterparty needs a name and some accounts");
  if (const std::string profile = text(entry, "profile"); !profile.empty())
    config.input.profile = is_built_in_profile(profile) ? profile : (folder / profile).string();
  if (const auto* rules = entry.get("rules"))
    config.compared.rules = rules->is_table() ? rules_in(section(entry, "rules"))
                                              : read_rules_file(path_at(entry, "rules", folder));
  if (const auto* replaces = entry.get("replace")) config.replaces = flag(*replaces);
  // Statements of a single account often do not name it.
  const std::vector<std::string>& accounts = config.compared.accounts;
  if (config.input.account.empty() && accounts.size() == 1 && !is_pattern(accounts.front()))
    config.input.account = accounts.front();
  return config;
}

void read_counterparties(const toml::table& file, const std::filesystem::path& folder, Config& config) {
  for (const toml::table* entry : sections(file, "counterparty")) {
    CounterpartyConfig next = counterparty_in(*entry, folder);
    for (const CounterpartyConfig& other : config.counterparties) {
      if (other.compared.name == next.compared.name)
        fail(entry->source(), "another counterparty has this name");
      for (const std::string& account : next.compared.accounts) {
        if (other.compared.has(account))
          fail(entry->source(), "the account " + in_quotes(account) + " is also among those of " +
                                    in_quotes(other.compared.name));
      }
    }
    config.counterparties.push_back(std::move(next));
  }
}

ReportConfig reports_in(const toml::table& file, const std::filesystem::path& folder) {
  const toml::table& reports = section(file, "reports");
  allow_only(reports, {"base", "marks", "rates"});
  const auto paths = [&](std::string_view key) {
    std::vector<std::string> found =
        reports.contains(key) ? texts(*reports.get(key)) : std::vector<std::string>();
    for (std::string& path : found) path = (folder / path).lexically_normal();
    return found;
  };
  ReportConfig config{text(reports, "base"), paths("marks"), paths("rates"), {}};
  for (const auto& [group, accounts] : section(file, "groups")) {
    for (const std::string& account : texts(accounts)) {
      const std::string& first = config.groups.emplace(account, group.str()).first->second;
      if (first != group.str())
        fail(accounts.source(), "the account " + in_quotes(account) + " is also in " + in_quotes(first));
    }
  }
  return config;
}

}  // namespace

const CounterpartyConfig* Config::counterparty(std::string_view name) const {
  const auto found = std::ranges::find_if(
      counterparties, [&](const CounterpartyConfig& one) { return one.compared.name == name; });
  return found == counterparties.end() ? nullptr : &*found;
}

std::vector<DeskOrder> Config::desk_settings() const {
  std::vector<DeskOrder> orders;
  if (!serve.rules.empty())
    orders.push_back({.kind = DeskOrder::Kind::kSetRules, .rules = read_rules_file(serve.rules)});
  if (counterparties.empty()) return orders;
  orders.push_back({.kind = DeskOrder::Kind::kSetCounterparties});
  for (const CounterpartyConfig& one : counterparties) orders.back().counterparties.push_back(one.compared);
  return orders;
}

Config read_config(const std::string& path) {
  const toml::table file = parse_file(path);
  allow_only(file, {"method", "methods", "multipliers", "threads", "input", "store", "serve", "fix", "follow",
                    "nats", "counterparty", "reports", "groups"});
  Config config;
  if (const auto* method = file.get("method")) config.store.method = method_at(*method);
  for (const auto& [account, method] : section(file, "methods")) {
    config.store.account_methods.emplace(account.str(), method_at(method));
  }
  for (const auto& [pattern, node] : section(file, "multipliers")) {
    const Decimal multiplier = decimal(node);
    if (multiplier <= 0 || multiplier >= kFigureLimit)
      fail(node.source(), "must be above zero and below 10^15");
    config.store.multipliers.emplace(pattern.str(), multiplier);
  }
  if (const auto* threads = file.get("threads"))
    config.threads = static_cast<unsigned>(integer(*threads, 1, kMaxThreads));
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  config.input = input_in(section(file, "input"), folder);
  config.serve = serve_config_in(file, folder);
  read_store(section(file, "store"), config.store);
  config.nats = nats_in(section(file, "nats"), folder);
  read_counterparties(file, folder, config);
  config.reports = reports_in(file, folder);
  return config;
}

}  // namespace deltamatch
