#pragma once

#include "config/serve_config.hpp"
#include "toml/toml_table.hpp"

namespace deltamatch {

/// A path in the file is relative to `folder`.
ServeConfig serve_config_in(const toml::table& file, const std::filesystem::path& folder);

/// Of an `[input]` table, or the like.
ReadOptions input_in(const toml::table& input, const std::filesystem::path& folder);

}  // namespace deltamatch
