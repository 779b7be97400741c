#include "feeds/client/listen.hpp"

#include <fmt/format.h>

#include "feeds/net/log.hpp"

namespace deltamatch {
namespace {

class EventReader {
 public:
  explicit EventReader(const Listening& listening) : last_id(listening.after), listening_(listening) {}

  void start_again() {
    unread_.clear();
    snapshot_.clear();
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
    faults.empty() ? log_info("the server's sources are up")
                   : log_warning(fmt::format("rows may be missing: {}", fmt::join(faults, "; ")));
  }

  const Listening& listening_;
  simdjson::dom::parser parser_;
  std::string unread_;
  std::vector<std::string> snapshot_;
  std::vector<std::string> faults_;
};

}  // namespace

void listen(Remote& remote, const Listening& listening, const Stop& stop) {
  EventReader events(listening);
  bool has_connected = false;
  bool is_lost = false;
  do {
    HttpClient::Request request{.path = {"v1", "stream"},
                                .query = {{"after", events.last_id}, {"account", listening.account}},
                                .patience = std::chrono::seconds(30)};
    std::string why = "the server ended the stream";
    events.start_again();
    try {
      remote.ask(request, [&](std::string_view bytes) {
        has_connected = true;
        if (std::exchange(is_lost, false)) log_info("connected again");
        events.add(bytes);
      });
    } catch (const NetworkError& error) {
      if (!has_connected && !stop.raised()) throw;
      why = error.what();
    }
    if (!stop.raised() && !std::exchange(is_lost, true)) log_warning(why + "; trying again");
  } while (stop.sleep_for(std::chrono::milliseconds(250)));
}

}  // namespace deltamatch
