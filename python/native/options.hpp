#pragma once

#include <map>
#include <string>

#include "config/config.hpp"

namespace deltamatch::bindings {

using TextMap = std::map<std::string, std::string>;

/// The file at `path`, if that is not empty, with a call's own options laid over it. Throws an `InputError`.
Config config_with(const std::string& path, const std::string& method, const TextMap& methods,
                   const TextMap& multipliers, const ReadOptions& input, long long threads);

}  // namespace deltamatch::bindings
