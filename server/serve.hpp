#pragma once

#include "config/config.hpp"
#include "net/stop.hpp"

namespace deltamatch {

/// Runs the server until `stop` is raised and all that was under way is finished. Throws if it cannot start,
/// or if its store or one of its threads failed.
void serve(const Config& config, bool with_demo_feed, Stop& stop);

}  // namespace deltamatch
