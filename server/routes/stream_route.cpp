#include <fmt/format.h>

#include <thread>

#include "live/change_reader.hpp"
#include "server/routes/routes.hpp"
#include "tables/break_tables.hpp"
#include "tables/table_page.hpp"

namespace deltamatch {
namespace {

constexpr std::chrono::seconds kHeartbeat{1};
constexpr std::uint64_t kBytesPerSend = 64 << 10;
constexpr std::size_t kRowsPerEvent = 1000;
/// Each listener waits this long between sends for every other that there is. However many there are, waking
/// them then takes a bounded share of the processors from the writer.
constexpr std::chrono::microseconds kRestPerListener{100};

/// One listener. It pulls from the feed at its own pace, so all that it holds is the piece being sent.
class Stream {
 public:
  explicit Stream(const Call& call)
      : call_(call),
        live_(call.live),
        text_(call, call.choice("table", {"unmatched", "daily", "breaks"}), TableFormat::kJson),
        unsent_(live_.store.folder),
        cursor_(live_.consumers, start()) {}

  void run() {
    call_.exchange.begin_stream("text/event-stream");
    if (call_.exchange.method == "HEAD") return;
    try {
      send();
      do {
        beat();
        listen_until(Clock::now() + kHeartbeat);
      } while (!live_.stop.raised());
      beat();
      add_event("end", Json().add("reason", "the server is stopping"));
    } catch (const Forgotten& error) {
      add_event("end", Json().add("reason", error.what()).add("oldest_version", error.oldest));
    }
    send();
  }

 private:
  /// The version of the consumer's copy, after the snapshot that this adds if it has none.
  Seq start() {
    const std::string_view resumed = call_.exchange.headers.value("last-event-id");
    const std::string after = resumed.empty() ? call_.text("after") : std::string(resumed);
    if (after.empty()) return add_snapshot();
    const Seq version = call_.cursor(resumed.empty() ? "after" : "Last-Event-ID", after, 1).front();
    const LiveStore::Status status = live_.store.status();
    require_kept(version, status.oldest_version, status.version);
    return version;
  }

  Seq add_snapshot() {
    const Filter filter{text_.account, ""};
    if (text_.is_of_breaks()) {
      auto [open, version] = live_.store.breaks();
      keep_only(filter, open);
      return add_snapshot(breaks_table(open, true), version);
    }
    Seq version = 0;
    live_.replicas.read({}, text_.table == "daily", [&](Replicas::Replica& replica) {
      version = add_snapshot(replica.table(text_.table, filter), replica.version());
    });
    return version;
  }

  Seq add_snapshot(const Table& table, Seq version) {
    std::size_t count = 0;
    Json columns = Json::array();
    for (const std::string& column : table.columns) columns.push(column);
    add_event("snapshot", call_.reply_object().add("version", version).add("columns", columns));
    write_page(table, TableFormat::kJson, "", {}, ~std::uint64_t{0}, [&](std::string_view row) {
      if (count > 0) unsent_.write(count % kRowsPerEvent == 0 ? "]}\n\n" : ",");
      if (count++ % kRowsPerEvent == 0) unsent_.write("event: rows\ndata: {\"rows\":[");
      unsent_.write(row);
    });
    if (count > 0) unsent_.write("]}\n\n");
    add_event("ready", Json().add("version", version).add("count", count), version);
    return version;
  }

  [[nodiscard]] std::string id_line(Seq version) const {
    return fmt::format("id: {}:{}\n", live_.store.id, version);
  }

  /// Only an event after which the consumer's copy is whole has an id to resume from.
  void add_event(std::string_view name, const Json& data, std::optional<Seq> version = {}) {
    unsent_.write(
        fmt::format("{}event: {}\ndata: {}\n\n", version ? id_line(*version) : "", name, data.text()));
  }

  void send() {
    unsent_.drain([&](std::string_view piece) { call_.exchange.send(piece); });
  }

  void send_changes(Seq last) {
    if (cursor_.version >= last) return;
    const Seq reached = live_.changes.read(
        cursor_.version, last,
        [&](const Published& batch) {
          const std::string lead =
              fmt::format("{}event: changes\ndata: {{\"version\":{},\"match_dates\":{},\"changes\":[",
                          id_line(batch.version), batch.version, dates_text(batch.match_dates).text());
          const bool has_changes = text_.write(batch, lead, unsent_) > 0;
          if (!has_changes && text_.account.empty()) unsent_.write(lead);
          if (has_changes || text_.account.empty()) unsent_.write("]}\n\n");
          return unsent_.size() < kBytesPerSend;
        },
        text_.is_of_breaks());
    send();
    cursor_.version = reached;
  }

  void listen_until(Clock::time_point deadline) {
    const Clock::duration rest = kRestPerListener * (live_.consumers.count() - 1);
    for (Clock::time_point now = Clock::now(); now < deadline && !live_.stop.raised(); now = Clock::now()) {
      const Seq latest = live_.store.wait_past(cursor_.version, deadline).version;
      send_changes(latest);
      if (cursor_.version >= latest) std::this_thread::sleep_until(now + rest);
    }
  }

  /// The hash is known for the latest version, so the consumer is first brought to just that one.
  void beat() {
    const auto [version, sum] = live_.hashes_of(text_.table).latest_sum(text_.account);
    while (cursor_.version < version) send_changes(version);
    add_event("heartbeat",
              heartbeat(call_, version, text_.table == "daily" ? std::nullopt : std::optional(sum)), version);
    send();
  }

  const Call& call_;
  Live& live_;
  ChangeText text_;
  Spool unsent_;
  Consumers::Cursor cursor_;
};

}  // namespace

void get_stream(const Call& call) {
  call.allow_only({"after", "table", "account"});
  Stream(call).run();
}

}  // namespace deltamatch
