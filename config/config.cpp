#include "config/config.hpp"

#include <filesystem>

#include "config/serve_section.hpp"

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

}  // namespace

Config read_config(const std::string& path) {
  const toml::table file = parse_file(path);
  allow_only(file, {"method", "methods", "multipliers", "threads", "input", "store", "serve", "fix", "follow",
                    "nats"});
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
  return config;
}

}  // namespace deltamatch
