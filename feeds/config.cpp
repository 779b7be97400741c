#include "feeds/config.hpp"

#include <filesystem>

#include "engine/rows/validation.hpp"
#include "feeds/files/profile.hpp"
#include "feeds/toml_table.hpp"

namespace deltamatch {
namespace {

using namespace toml_table;

Method method_at(const toml::node& node) {
  const auto method = parse_method(text(node));
  if (!method) fail(node.source(), "the methods are fifo, lifo, hifo, lofo and average");
  return *method;
}

ReadOptions input_at(const toml::table& input, const std::filesystem::path& config) {
  allow_only(input, {"profile", "timezone", "date_order", "decimal", "encoding", "account", "currency"});
  ReadOptions options = read_options_in(input);
  options.profile = text(input, "profile");
  if (!options.profile.empty() && !is_built_in_profile(options.profile)) {
    options.profile = config.parent_path() / options.profile;
  }
  return options;
}

}  // namespace

Config read_config(const std::string& path) {
  const toml::table file = parse_file(path);
  allow_only(file, {"method", "methods", "multipliers", "threads", "input"});
  Config config;
  if (const auto* method = file.get("method")) config.settings.method = method_at(*method);
  for (const auto& [account, method] : section(file, "methods")) {
    config.settings.account_methods.emplace(account.str(), method_at(method));
  }
  for (const auto& [pattern, node] : section(file, "multipliers")) {
    const Decimal multiplier = decimal(node);
    if (multiplier <= 0 || multiplier >= kFigureLimit)
      fail(node.source(), "must be above zero and below 10^15");
    config.settings.multipliers.emplace(pattern.str(), multiplier);
  }
  if (const auto* threads = file.get("threads"))
    config.threads = static_cast<unsigned>(integer(*threads, 1, kMaxThreads));
  config.input = input_at(section(file, "input"), path);
  return config;
}

}  // namespace deltamatch
