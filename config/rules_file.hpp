#pragma once

#include <string>

#include "deltamatch/breaks.hpp"

namespace toml {
inline namespace v3 {
class table;
}
}  // namespace toml

namespace deltamatch {

/// Throws an `InputError` that names the line.
Rules read_rules_file(const std::string& path);
Rules rules_in(const toml::table& table);

}  // namespace deltamatch
