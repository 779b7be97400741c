#include "client/listen.hpp"

#include <fmt/format.h>

#include <charconv>

#include "net/log.hpp"

namespace deltamatch {
namespace {

struct LookAgain : std::exception {};

class EventReader {
 public:
  EventReader(const Listening& listening, std::string lead)
      : last_id(listening.after), listening_(listening), lead_(std::move(lead)) {}

  void start_again() {
    unread_.clear();
    snapshot_.clear();
    beats = 0;
  }

  [[nodiscard]] std::uint64_t version() const {
    std::uint64_t number = 0;
    std::from_chars(last_id.data() + (last_id.rfind(':') + 1), last_id.data() + last_id.size(), number);
    return number;
  }

  void add(std::string_view bytes) {
    const std::size_t known = unread_.empty() ? 0 : unread_.size() - 1;
    unread_ += bytes;
    std::size_t begin = 0;
    for (std::size_t end = unread_.find("\n\n", known); end != std::string::npos;
         end = unread_.find("\n\n", begin)) {
      take_event(std::string_view(unread_).substr(begin, end + 1 - begin));
      begin = end + 2;
    }
    unread_.erase(0, begin);
    listening_.flush();
  }

  std::string last_id;
  /// On this connection.
  unsigned beats = 0;
  bool is_cut_off = false;

 private:
  static std::string_view field(std::string_view event, std::string_view lead) {
    for (std::size_t at = 0; at < event.size(); at = event.find('\n', at) + 1) {
      if (event.substr(at).starts_with(lead))
        return event.substr(at + lead.size(), event.find('\n', at) - at - lead.size());
    }
    return {};
  }

  simdjson::dom::element parse(std::string_view data) {
    return parser_.parse(data.data(), data.size()).value();
  }

  void take_event(std::string_view event) {
    const std::string_view name = field(event, "event: ");
    const std::string_view data = field(event, "data: ");
    // A snapshot that is cut short is sent again from its start, so none of it is shown until all is here.
    if (name == "rows") snapshot_.emplace_back(data);
    if (name == "ready") {
      const std::uint64_t version = parse(data)["version"];
      for (const std::string& rows : std::exchange(snapshot_, {})) {
        for (const auto row : parse(rows)["rows"]) listening_.take(version, "insert", row);
      }
    }
    if (name == "changes") {
      for (const auto change : parse(data)["changes"])
        listening_.take(change["version"], change["op"], change["row"]);
    }
    if (name == "heartbeat") note_health(parse(data));
    if (const std::string_view id = field(event, "id: "); !id.empty()) last_id = id;
  }

  void note_health(simdjson::dom::element beat) {
    ++beats;
    is_cut_off = !why_cut_off(beat).empty();
    std::vector<std::string> faults;
    for (const auto source : beat["sources"]) {
      if (text_at(source, "state") == "down")
        faults.push_back(text_at(source, "name") + " is down (" + text_at(source, "detail") + ')');
    }
    for (const char* table : {"rejects", "pending"}) {
      if (const std::uint64_t count = beat[table]; count > 0)
        faults.push_back(fmt::format("{} in {}", count, table));
    }
    if (faults == faults_) return;
    faults_ = faults;
    faults.empty() ? log_info(lead_ + "the server's sources are up")
                   : log_warning(fmt::format("{}rows may be missing: {}", lead_, fmt::join(faults, "; ")));
  }

  const Listening& listening_;
  std::string lead_;
  simdjson::dom::parser parser_;
  std::string unread_;
  std::vector<std::string> snapshot_;
  std::vector<std::string> faults_;
};

}  // namespace

void listen(const Workers& workers, unsigned partition, const Listening& listening, const Stop& stop) {
  using std::chrono::seconds;
  const std::string lead = workers.is_cluster() ? fmt::format("partition {}: ", partition) : "";
  EventReader events(listening, lead);
  // A server beats every second, but a snapshot may take it longer: each try that gets no heartbeat waits
  // more.
  const seconds usual_silence(workers.is_cluster() ? 5 : 30);
  seconds silence = usual_silence;
  bool is_lost = false;
  bool was_chosen = true;
  while (!stop.raised()) {
    std::string why = lead + "the server ended the stream";
    bool is_chosen = false;
    events.start_again();
    try {
      const Workers::Choice choice = workers.choose(partition, events.version());
      is_chosen = true;
      Remote(choice.remote, stop)
          .ask({.path = {"v1", "stream"},
                .query = {{"after", events.last_id}, {"account", listening.account}},
                .patience = std::exchange(silence, std::min(2 * silence, seconds(600)))},
               [&](std::string_view bytes) {
                 events.add(bytes);
                 if (events.beats == 0) return;
                 silence = usual_silence;
                 if (std::exchange(is_lost, false))
                   log_info(lead + "connected again, to " + choice.remote.url);
                 // Its standby may still have the stream.
                 if (events.is_cut_off && events.beats > 1) throw LookAgain();
               });
    } catch (const LookAgain&) {
      continue;
    } catch (const NetworkError& error) {
      why = (is_chosen ? lead : "") + error.what();
    }
    if (stop.raised()) break;
    // Losing a worker is one piece of news, and finding no standby another.
    if (!is_lost || is_chosen != was_chosen) log_warning(why + "; trying again");
    was_chosen = is_chosen;
    // The first new try comes at once.
    if (std::exchange(is_lost, true)) stop.sleep_for(std::chrono::milliseconds(250));
  }
}

}  // namespace deltamatch
