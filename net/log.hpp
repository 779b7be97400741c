#pragma once

#include <string_view>

/// A timed line on standard error, whatever characters the message has.
namespace deltamatch {

void log_info(std::string_view message);
void log_warning(std::string_view message);
void log_error(std::string_view message);

}  // namespace deltamatch
