#pragma once

#include <string>

#include "config/counterparties.hpp"
#include "config/nats_config.hpp"
#include "config/report_config.hpp"
#include "config/serve_config.hpp"
#include "deltamatch/desk.hpp"

namespace deltamatch {

/// What `--config` can set. A flag overrides it.
struct Config {
  /// What was not set is left so, since a store then keeps its own.
  StoreOptions store;
  ReadOptions input;
  unsigned threads = 0;
  ServeConfig serve;
  NatsConfig nats;
  std::vector<CounterpartyConfig> counterparties;
  ReportConfig reports;

  /// Null if there is none of this name.
  [[nodiscard]] const CounterpartyConfig* counterparty(std::string_view name) const;
  /// What a store is to be told of the rules and the counterparties: nothing of those that are not given.
  [[nodiscard]] std::vector<DeskOrder> desk_settings() const;

  [[nodiscard]] Settings settings() const {
    return {store.method.value_or(Method::kFifo), store.account_methods, store.multipliers};
  }
};

constexpr unsigned kMaxThreads = 256;

Config read_config(const std::string& path);

}  // namespace deltamatch
