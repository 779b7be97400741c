#include "server/routes/routes.hpp"

namespace deltamatch {

json::object heartbeat(Live& live, Seq version, const TreeNode* root) {
  json::array sources;
  for (const auto& [name, health] : live.sources.all()) {
    sources.emplace_back(json::object{
        {"name", legible(name)},
        {"state", to_string(health.state)},
        {"detail", legible(health.detail)},
        {"last_message", health.last_message ? json::value(to_string(*health.last_message)) : nullptr}});
  }
  const LiveStatus status = live.store.status();
  json::object beat{{"store", live.store.id()}, {"version", version}};
  if (const Worker* worker = live.worker) {
    beat.insert({{"cluster", worker->cluster.id},
                 {"partition", worker->partition},
                 {"partitions", worker->cluster.partitions},
                 {"stream_seq", worker->stream_seq()}});
  }
  if (root != nullptr) beat.insert({{"hash", root->hash}, {"count", root->count}});
  beat.insert({{"latest_version", status.version},
               {"sealed_version", status.sealed_version},
               {"oldest_version", status.oldest_version},
               {"unmatched_closes", status.unmatched_closes},
               {"pending", status.pending},
               {"statements_pending", status.statements_pending},
               {"rejects", status.rejects},
               {"breaks", status.breaks},
               {"sources", std::move(sources)},
               {"time", to_string(std::chrono::system_clock::now())}});
  return beat;
}

void get_status(const Call& call) {
  call.allow_only({"account"});
  const auto [version, root] = call.live.reader.latest_root("unmatched", call.text("account"));
  call.exchange.reply(heartbeat(call.live, version, &root));
}

void get_me(const Call& call) {
  call.allow_only({});
  json::object reply = heartbeat(call.live, call.live.store.status().version, nullptr);
  reply.insert({{"name", call.exchange.sender},
                {"role", call.exchange.role},
                {"prices", call.live.prices_stamp()},
                {"lots", call.live.store.status().unmatched},
                {"has_groups", !call.live.reports.groups.empty()}});
  call.exchange.reply(reply);
}

void get_activity(const Call& call) {
  call.allow_only({});
  json::array samples;
  for (const Sample& sample : call.live.store.activity())
    samples.emplace_back(json::object{
        {"time", to_string(sample.time)}, {"daily", sample.daily}, {"unmatched", sample.unmatched}});
  call.exchange.reply(call.reply_object({{"samples", std::move(samples)}}));
}

void get_health(const Call& call) {
  if (call.live.stop.raised()) throw HttpError(503, "the server is stopping");
  const auto down = std::ranges::count_if(call.live.sources.all(), [](const auto& source) {
    return source.second.state == Sources::State::kDown;
  });
  call.exchange.reply(json::object{{"status", down == 0 ? "ok" : "degraded"}, {"sources_down", down}});
}

void get_metrics(const Call& call) {
  const LiveStatus status = call.live.store.status();
  const auto [consumers, lag] = call.live.consumers.count_and_lag(status.version);
  call.live.metrics.show_reloads(status.reloads);
  std::vector<Metrics::Gauge> gauges;
  const auto gauge = [&](const char* name, const char* help, auto value, const std::string& source = {}) {
    gauges.push_back({name, help, static_cast<double>(value), source});
  };
  gauge("version", "The last seq on disk", status.version);
  gauge("daily_rows", "Rows since the last roll", status.version - status.sealed_version);
  gauge("unmatched_rows", "Rows in the Delta Table", status.unmatched);
  gauge("unmatched_closes", "Closing legs that found nothing to close", status.unmatched_closes);
  gauge("pending_edits", "Edits that wait for their trade", status.pending);
  gauge("rejects", "Rows in the rejects table", status.rejects);
  gauge("breaks", "Open breaks", status.breaks);
  gauge("consumers", "Open streams", consumers);
  gauge("consumer_lag_versions", "How far the slowest stream is behind", lag);
  for (const auto& [name, health] : call.live.sources.all()) {
    gauge("source_up", "1 if a session is logged on, or a file can be read",
          health.state == Sources::State::kUp, name);
    gauge("source_closed", "1 outside a session's hours", health.state == Sources::State::kClosed, name);
    if (!health.last_message) continue;
    gauge("source_last_message_seconds", "When it last sent anything, since 1970",
          std::chrono::duration<double>(health.last_message->time_since_epoch()).count(), name);
  }
  call.exchange.reply("text/plain; version=0.0.4; charset=utf-8", call.live.metrics.text(gauges));
}

}  // namespace deltamatch
