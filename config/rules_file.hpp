#pragma once

#include <string>

#include "deltamatch/breaks.hpp"

namespace deltamatch {

/// Throws an `InputError` that names the line.
Rules read_rules_file(const std::string& path);

}  // namespace deltamatch
