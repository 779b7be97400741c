#include <fmt/format.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>

#include "server/routes/routes.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kBytesPerSend = 64 << 10;
constexpr std::size_t kRowsPerEvent = 1000;

/// One listener's Server-Sent Events. It pulls from the store at its own pace.
class Listener final : public EventSource {
 public:
  explicit Listener(const Call& call)
      : live_(call.live),
        query_{std::string(call.choice("table", {"unmatched", "daily", "breaks"})), call.text("account")} {}

  void start_after(Seq version) {
    const LiveStatus status = live_.store.status();
    require_kept(version, status.oldest_version, status.version);
    cursor_.version = version;
  }

  void start_with_snapshot(Spool& out) {
    live_.reader.table({query_.table, {query_.account}}, [&](const TableAt& found) {
      add_event("snapshot",
                {{"store", live_.store.id()},
                 {"version", found.version},
                 {"columns", json::value_from(found.table.columns())}},
                {}, out);
      std::size_t count = 0;
      found.table.for_each_object([&](std::string_view row) {
        if (count > 0) out.write(count % kRowsPerEvent == 0 ? "]}\n\n" : ",");
        if (count++ % kRowsPerEvent == 0) out.write("event: rows\ndata: {\"rows\":[");
        out.write(row);
      });
      if (count > 0) out.write("]}\n\n");
      add_event("ready", {{"version", found.version}, {"count", count}}, found.version, out);
      cursor_.version = found.version;
    });
  }

  [[nodiscard]] bool may_wait(Occasion occasion) const override {
    return occasion != Occasion::kNews || beat_ ||
           (cursor_.version < live_.store.status().version && !live_.reader.has_at_hand(cursor_.version));
  }

  /// The hash is known for the latest version, so before a heartbeat the consumer is brought to just that
  /// one.
  Piece next(Occasion occasion) override try {
    if (occasion != Occasion::kNews && !beat_) beat_ = live_.reader.latest_root(query_.table, query_.account);
    const Seq last = beat_ ? beat_->first : live_.store.status().version;
    if (cursor_.version < last) {
      auto bytes = changes_up_to(last);
      return {std::move(bytes), beat_ || cursor_.version < last};
    }
    if (!beat_) return {};
    const auto out = new_piece();
    add_event("heartbeat", heartbeat(live_, last, query_.table == "daily" ? nullptr : &beat_->second), last,
              *out);
    beat_.reset();
    const bool has_more = last < live_.store.status().version;
    const bool is_last = occasion == Occasion::kStopping;
    if (is_last) add_event("end", {{"reason", "the server is stopping"}}, {}, *out);
    return {out, has_more, is_last};
  } catch (const Forgotten& error) {
    const auto out = new_piece();
    add_event("end", {{"reason", error.what()}, {"oldest_version", error.oldest}}, {}, *out);
    return {out, false, true};
  }

 private:
  [[nodiscard]] std::shared_ptr<Spool> new_piece() const {
    return std::make_shared<Spool>(live_.store.folder());
  }
  [[nodiscard]] std::string id_line(Seq version) const {
    return fmt::format("id: {}:{}\n", live_.store.id(), version);
  }

  /// Only an event after which the consumer's copy is whole has an id to resume from.
  void add_event(std::string_view name, const json::object& data, std::optional<Seq> version,
                 Spool& out) const {
    out.write(fmt::format("{}event: {}\ndata: {}\n\n", version ? id_line(*version) : "", name,
                          json::serialize(data)));
  }

  std::shared_ptr<const Spool> changes_up_to(Seq last) {
    SharedPieces::Key key{query_.table, query_.account, cursor_.version};
    SharedPieces::Piece piece = live_.pieces.find(key);
    if (!piece.bytes || piece.reached > last) {
      const auto out = new_piece();
      piece = {out, live_.reader.changes(query_, cursor_.version, last, [&](const ChangeBatch& batch) {
                 const std::string lead = fmt::format(
                     "{}event: changes\ndata: {{\"version\":{},\"match_dates\":{},\"changes\":[",
                     id_line(batch.version), batch.version, json::serialize(to_json(batch.match_dates)));
                 const bool has_changes = batch.write(lead, *out) > 0;
                 if (!has_changes && query_.account.empty()) out->write(lead);
                 if (has_changes || query_.account.empty()) out->write("]}\n\n");
                 return out->size() < kBytesPerSend;
               })};
      live_.pieces.keep(std::move(key), piece);
    }
    cursor_.version = piece.reached;
    return piece.bytes;
  }

  Live& live_;
  const ChangeQuery query_;
  Consumers::Cursor cursor_{live_.consumers};
  /// The version and the root of a heartbeat that is due.
  std::optional<std::pair<Seq, TreeNode>> beat_;
};

}  // namespace

void get_stream(const Call& call) {
  call.allow_only({"after", "table", "account"});
  auto listener = std::make_unique<Listener>(call);
  auto first = std::make_unique<Spool>(call.live.store.folder(), kBytesPerSend);
  const std::string_view resumed = call.exchange.headers.value("last-event-id");
  if (const std::string after = resumed.empty() ? call.text("after") : std::string(resumed); after.empty()) {
    listener->start_with_snapshot(*first);
  } else {
    listener->start_after(call.cursor(resumed.empty() ? "after" : "Last-Event-ID", after, 1).front());
  }
  call.exchange.reply("text/event-stream", std::move(first));
  call.exchange.out.events = std::move(listener);
}

}  // namespace deltamatch
