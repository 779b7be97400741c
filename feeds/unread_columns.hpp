#pragma once

#include "feeds/layout.hpp"

namespace deltamatch {

/// Fills the layout's lists of attributes that may bear on a trade, though they are not read.
void find_unread_columns(const Profile& profile, Layout& layout);

}  // namespace deltamatch
