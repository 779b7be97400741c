#pragma once

#include "server/state/server_state.hpp"

namespace deltamatch {

/// Books a made-up desk's trades, with now and then an edit or a bad row, until the server stops.
void run_demo_feed(Live& live);

}  // namespace deltamatch
