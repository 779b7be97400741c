#include "python/native/options.hpp"

#include <fmt/format.h>

#include "values/text.hpp"

namespace deltamatch::bindings {
namespace {

Method method_named(const std::string& name) {
  const auto method = parse_method(name);
  if (!method)
    throw InputError("there is no method " + in_quotes(name) +
                     ": the methods are fifo, lifo, hifo, lofo and average");
  return *method;
}

}  // namespace

Config config_with(const std::string& path, const std::string& method, const TextMap& methods,
                   const TextMap& multipliers, const ReadOptions& input, long long threads) {
  Config config = path.empty() ? Config() : read_config(path);
  if (!method.empty()) config.store.method = method_named(method);
  for (const auto& [account, name] : methods) config.store.account_methods[account] = method_named(name);
  for (const auto& [pattern, text] : multipliers) {
    const auto multiplier = Decimal::parse(text);
    if (!multiplier || *multiplier <= 0 || *multiplier >= kFigureLimit)
      throw InputError("the multiplier of " + in_quotes(pattern) +
                       " must be a number above zero and below 10^15");
    config.store.multipliers[pattern] = *multiplier;
  }
  if (threads < 0 || threads > kMaxThreads)
    throw InputError(fmt::format("threads must be from 1 to {}", kMaxThreads));
  if (threads != 0) config.threads = static_cast<unsigned>(threads);
  config.input = overlay(input, config.input);
  return config;
}

}  // namespace deltamatch::bindings
