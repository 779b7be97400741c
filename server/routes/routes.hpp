#pragma once

#include <absl/functional/function_ref.h>

#include "deltamatch/reports.hpp"
#include "server/routes/call.hpp"
#include "server/state/write_queue.hpp"

/// docs/http.md and page/openapi.json describe these. Each fills its call's reply, or throws.
namespace deltamatch {

/// It returns once the rows are read, and calls `done` once they are booked; if it throws, it does not call
/// it.
void post_trades(const Call& call, WriteQueue& queue, const Done& done);
void post_statement(const Call& call);
void post_to_stream(const Call& call);
void post_action(const Call& call);
void post_positions(const Call& call);
void post_sign_off(const Call& call);
void post_prices(const Call& call);
void post_inspect(const Call& call);
void post_roll(const Call& call);
void post_vacuum(const Call& call);
void post_reload(const Call& call);

void get_table(const Call& call);
void get_explain(const Call& call);
void get_diff(const Call& call);
void get_report(const Call& call);
void get_view(const Call& call);
void get_profiles(const Call& call);
void get_changes(const Call& call);
void get_stream(const Call& call);
void get_tree(const Call& call);

void get_me(const Call& call);
void get_status(const Call& call);
void get_activity(const Call& call);
void get_health(const Call& call);
void get_metrics(const Call& call);

/// `pnl` or `gains`, by the request's parameters.
Report report_asked(const Call& call, const Snapshot& snapshot, std::string_view name);
/// Its period, and what it has to say.
json::object notes_of(const Report& report);
void diff_asked(const Call& call, When when, absl::FunctionRef<void(const TableAt&)> take);

/// With `dry_run=true`, runs `write` on a copy of the store, and replies with what it returns and with what
/// that changed. Otherwise it does nothing, and returns false.
bool rehearse(const Call& call, absl::FunctionRef<json::object(LiveStore&)> write);

/// How the server and its sources are doing, and the root of a consumer's rows at a version, if it has one.
json::object heartbeat(Live& live, Seq version, const TreeNode* root);

}  // namespace deltamatch
