#pragma once

#include "config/config.hpp"
#include "server/state/server_state.hpp"

/// A made-up fund with two brokers.
namespace deltamatch {

/// Gives it its counterparties and groups, in place of any real feeds.
void configure_demo(Config& config);

/// Books its last two weeks, with their events, statements and marks. It then goes on trading until the
/// server stops.
void run_demo_feed(Live& live);

}  // namespace deltamatch
