#include "server/routes/routes.hpp"

namespace deltamatch {

Json heartbeat(const Call& call, Seq version, const std::optional<RowSum>& sum) {
  Json sources = Json::array();
  for (const auto& [name, health] : call.live.sources.all()) {
    Json source = Json().add("name", name).add("state", to_string(health.state)).add("detail", health.detail);
    sources.push(health.last_message ? source.add("last_message", to_string(*health.last_message))
                                     : source.add_null("last_message"));
  }
  const LiveStore::Status status = call.live.store.status();
  Json beat = call.reply_object().add("version", version);
  if (call.live.relay != nullptr) call.live.relay->describe(beat);
  if (sum) beat.add("hash", sum->hex()).add("count", sum->count);
  return beat.add("latest_version", status.version)
      .add("sealed_version", status.sealed_version)
      .add("oldest_version", status.oldest_version)
      .add("unmatched_closes", status.unmatched.closes)
      .add("pending", status.pending)
      .add("statements_pending", status.statements_pending)
      .add("rejects", status.rejects)
      .add("breaks", status.breaks)
      .add("sources", sources)
      .add("time", to_string(std::chrono::system_clock::now()));
}

void get_status(const Call& call) {
  call.allow_only({"account"});
  const auto [version, sum] = call.live.unmatched_hashes.latest_sum(call.text("account"));
  call.exchange.reply(heartbeat(call, version, sum));
}

void get_activity(const Call& call) {
  call.allow_only({});
  Json samples = Json::array();
  for (const auto& [time, daily, unmatched] : call.live.store.activity().samples())
    samples.push(Json()
                     .add("time", to_string(Time(std::chrono::nanoseconds(time))))
                     .add("daily", daily)
                     .add("unmatched", unmatched));
  call.exchange.reply(call.reply_object().add("samples", samples));
}

void get_health(const Call& call) {
  if (call.live.stop.raised()) throw HttpError(503, "the server is stopping");
  const auto down = std::ranges::count_if(call.live.sources.all(), [](const auto& source) {
    return source.second.state == Sources::State::kDown;
  });
  call.exchange.reply(Json().add("status", down == 0 ? "ok" : "degraded").add("sources_down", down));
}

void get_metrics(const Call& call) {
  const std::vector<Seq> consumers = call.live.consumers.versions();
  const LiveStore::Status status = call.live.store.status();
  std::vector<Metrics::Gauge> gauges;
  const auto gauge = [&](const char* name, const char* help, auto value, const std::string& source = {}) {
    gauges.push_back({name, help, static_cast<double>(value), source});
  };
  gauge("version", "The last seq on disk", status.version);
  gauge("daily_rows", "Rows since the last roll", status.version - status.sealed_version);
  gauge("unmatched_rows", "Rows in the Delta Table", status.unmatched.rows);
  gauge("unmatched_closes", "Closing legs that found nothing to close", status.unmatched.closes);
  gauge("pending_edits", "Edits that wait for their trade", status.pending);
  gauge("rejects", "Rows in the rejects table", status.rejects);
  gauge("breaks", "Open breaks", status.breaks);
  gauge("consumers", "Open streams", consumers.size());
  gauge("consumer_lag_versions", "How far the slowest stream is behind",
        consumers.empty() ? 0 : status.version - std::ranges::min(consumers));
  for (const auto& [name, health] : call.live.sources.all()) {
    gauge("source_up", "1 if a session is logged on, or a file can be read",
          health.state == Sources::State::kUp, name);
    gauge("source_closed", "1 outside a session's hours", health.state == Sources::State::kClosed, name);
    if (!health.last_message) continue;
    gauge("source_last_message_seconds", "When it last sent anything, since 1970",
          std::chrono::duration<double>(health.last_message->time_since_epoch()).count(), name);
  }
  call.exchange.reply(200, "text/plain; version=0.0.4; charset=utf-8", call.live.metrics.text(gauges));
}

}  // namespace deltamatch
