#pragma once

#include "deltamatch/replay.hpp"
#include "client/remote.hpp"
#include "cluster/cluster.hpp"

namespace deltamatch {

/// Reads the files here and books their rows in a running server, `speed` times as fast as they traded; 0 is
/// as fast as it takes them. A server that is away is waited for, for a minute. `settings` give the
/// multipliers that a FIX fee may need.
ReplaySummary replay_to(Remote& server, const std::vector<std::string>& files, const ReplayOptions& options,
                        const Settings& settings, double speed);

/// The same into a cluster's stream. What counts as accepted has only been published.
ReplaySummary replay_to(Cluster& cluster, const std::vector<std::string>& files, const ReplayOptions& options,
                        double speed);

}  // namespace deltamatch
