#pragma once

#include <deque>
#include <functional>

#include "feeds/block.hpp"
#include "feeds/profile.hpp"

namespace deltamatch {

/// Reads finished blocks into `held` for as long as their source may be newest first. If it is, all its rows
/// are there, turned round.
bool reverse_if_newest_first(Profile::Ties ties, const std::function<bool(Block&)>& read_next,
                             std::deque<Block>& held);

}  // namespace deltamatch
