#pragma once

#include <string>

#include "config/nats_config.hpp"
#include "config/serve_config.hpp"
#include "deltamatch/store.hpp"

namespace deltamatch {

/// What `--config` can set. A flag overrides it.
struct Config {
  /// What was not set is left so, since a store then keeps its own.
  StoreOptions store;
  ReadOptions input;
  unsigned threads = 0;
  ServeConfig serve;
  NatsConfig nats;

  [[nodiscard]] Settings settings() const {
    return {store.method.value_or(Method::kFifo), store.account_methods, store.multipliers};
  }
};

constexpr unsigned kMaxThreads = 256;

Config read_config(const std::string& path);

}  // namespace deltamatch
