#pragma once

#include <string>

#include "deltamatch/replay.hpp"
#include "deltamatch/settings.hpp"

namespace deltamatch {

/// What `--config` can set. A flag overrides it.
struct Config {
  Settings settings;
  ReadOptions input;
  unsigned threads = 0;
};

constexpr unsigned kMaxThreads = 256;

Config read_config(const std::string& path);

}  // namespace deltamatch
