#pragma once

#include <string>
#include <string_view>

namespace deltamatch {

/// With its quotes.
std::string json_string(std::string_view text);

}  // namespace deltamatch
