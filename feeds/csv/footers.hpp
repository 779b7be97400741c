#pragma once

#include <span>
#include <string_view>

namespace deltamatch {

/// Why a line that is no trade can be passed over: it is a `total` or a `note`. Empty if it may be a trade
/// that is damaged or cut short, which must be rejected.
std::string_view kind_of_footer(std::span<const std::string_view> cells);

bool is_date(std::string_view cell);

/// Whether it has a date and two numbers, between delimiters of any kind.
bool looks_like_row(std::string_view line);

}  // namespace deltamatch
