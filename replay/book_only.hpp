#pragma once

#include "deltamatch/replay.hpp"
#include "engine/core.hpp"
#include "feeds/profile.hpp"

namespace deltamatch {

/// Fills the Daily Table and matches no lots, which is all that a reconciliation needs.
ReplaySummary book_only(Core& core, const std::string& file, const Reading& reading, unsigned threads);

}  // namespace deltamatch
