#pragma once

#include "server/routes/access.hpp"
#include "server/routes/call.hpp"

/// docs/http.md and page/openapi.json describe these.
namespace deltamatch {

/// Finds the request's route, checks its right to it, and calls it.
void route(const Call& call, const Access& access);

/// Trades, or a statement.
void post_rows(const Call& call);
void post_to_stream(const Call& call);
void post_resolution(const Call& call);
void post_roll(const Call& call);
void post_vacuum(const Call& call);
void post_reload(const Call& call);

void get_table(const Call& call);
void get_explain(const Call& call);
void get_changes(const Call& call);
void get_stream(const Call& call);
void get_tree(const Call& call);

void get_status(const Call& call);
void get_activity(const Call& call);
void get_health(const Call& call);
void get_metrics(const Call& call);

/// How the server and its sources are doing, and the sum of a consumer's rows at a version.
Json heartbeat(const Call& call, Seq version, const std::optional<RowSum>& sum);

}  // namespace deltamatch
