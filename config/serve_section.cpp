#include "config/serve_section.hpp"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <set>

#include "toml/toml_table.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

using namespace toml_table;
using std::chrono::seconds;
using Folder = std::filesystem::path;

std::int64_t integer_at(const toml::table& table, std::string_view key, std::int64_t most,
                        std::int64_t absent) {
  return table.contains(key) ? integer(required(table, key), 1, most) : absent;
}

seconds time_of_day(const toml::node& node) {
  if (const auto* time = node.as_time())
    return seconds(3600 * time->get().hour + 60 * time->get().minute + time->get().second);
  for (const char* format : {"%H:%M", "%H:%M:%S"}) {
    if (absl::Time time; absl::ParseTime(format, text(node), &time, nullptr))
      return seconds(absl::ToUnixSeconds(time));
  }
  fail(node.source(), "must be a time of day, as \"17:00\"");
}

/// It goes into FIX messages, where a control character would end its field.
std::string fix_text(const toml::node& node) {
  std::string value = text(node);
  if (value.empty() || printable(value) != value)
    fail(node.source(), "must be text with no control characters");
  return value;
}

std::string zone_at(const toml::table& table, std::string_view key) {
  std::string zone = text(table, key);
  try {
    const Reading checks_zone({.timezone = zone});
  } catch (const InputError& error) {
    fail(required(table, key).source(), error.what());
  }
  return zone;
}

int seconds_since_sunday(const toml::node& day) {
  int since = 0;
  for (const char* name : {"su", "mo", "tu", "we", "th", "fr", "sa"}) {
    if (absl::StartsWithIgnoreCase(text(day), name)) return since;
    since += 86'400;
  }
  fail(day.source(), "must be a day of the week, as \"sunday\"");
}

SessionHours hours_at(const toml::table& table) {
  SessionHours hours{zone_at(table, "timezone"), table.contains("start_day") || table.contains("end_day")};
  if (table.contains("start_time") || table.contains("end_time")) {
    hours.start_second = static_cast<int>(time_of_day(required(table, "start_time")).count());
    hours.end_second = static_cast<int>(time_of_day(required(table, "end_time")).count());
  }
  if (hours.is_weekly) {
    hours.start_second += seconds_since_sunday(required(table, "start_day"));
    hours.end_second += seconds_since_sunday(required(table, "end_day"));
  }
  return hours;
}

void read_version(const toml::node& node, SessionSettings& session) {
  const std::string version = text(node).starts_with("FIX") ? text(node) : "FIX." + text(node);
  const std::map<std::string, std::string> under_fixt{
      {"FIX.5.0", "7"}, {"FIX.5.0SP1", "8"}, {"FIX.5.0SP2", "9"}, {"FIXT.1.1", "9"}};
  if (under_fixt.contains(version)) {
    session.begin_string = "FIXT.1.1";
    session.application_version = under_fixt.at(version);
  } else if (version >= "FIX.4.1" && version <= "FIX.4.4" && version.size() == 7) {
    session.begin_string = version;
  } else {
    fail(node.source(), "the versions are FIX.4.1 to FIX.4.4, FIX.5.0, FIX.5.0SP1 and FIX.5.0SP2");
  }
}

void read_logon(const toml::table& table, SessionSettings& session) {
  constexpr int kRawData = 96;
  constexpr int kUsername = 553;
  // Tags 553 and 554 came with 4.3, though some venues take them earlier.
  if (session.begin_string < "FIX.4.3") session.password_tag = kRawData;
  if (const auto* tag = table.get("password_tag")) {
    session.password_tag = static_cast<int>(integer(*tag, 1, 999'999));
    if (session.password_tag != kRawData && session.password_tag != 554)
      fail(tag->source(), "must be 554 (Password) or 96 (RawData)");
  }
  if (const auto* name = table.get("username");
      name != nullptr && (session.begin_string >= "FIX.4.3" || session.password_tag != kRawData))
    session.logon_fields[kUsername] = fix_text(*name);
  for (const auto& [key, value] : section(table, "logon")) {
    constexpr std::array kOwnTags{8, 9, 10, 34, 35, 43, 49, 52, 56, 95, 98, 108, 141};
    int tag = 0;
    if (!absl::SimpleAtoi(std::string(key.str()), &tag) || tag < 1 || std::ranges::count(kOwnTags, tag) != 0)
      fail(value.source(), "must be under the number of a tag that the session does not set itself");
    session.logon_fields[tag] = fix_text(value);
  }
}

SessionSettings session_at(const toml::table& table) {
  SessionSettings session;
  read_version(required(table, "version"), session);
  session.sender = fix_text(required(table, "sender"));
  session.target = fix_text(required(table, "target"));
  for (const auto& [key, tag] : {std::pair{"sender_sub", 50}, std::pair{"target_sub", 57},
                                 std::pair{"sender_location", 142}, std::pair{"target_location", 143}}) {
    if (const auto* id = table.get(key)) session.header_fields[tag] = fix_text(*id);
  }
  read_logon(table, session);
  session.heartbeat_seconds =
      static_cast<int>(integer_at(table, "heartbeat_seconds", 3600, session.heartbeat_seconds));
  session.resend_chunk =
      static_cast<int>(integer_at(table, "resend_chunk", 1'000'000'000, session.resend_chunk));
  if (const auto* reset = table.get("reset_on_logon")) session.reset_on_logon = flag(*reset);
  session.hours = hours_at(table);
  return session;
}

FixFeedConfig fix_feed_at(const toml::table& table, const Folder& folder) {
  allow_only(table, {"name",
                     "host",
                     "port",
                     "version",
                     "sender",
                     "target",
                     "sender_sub",
                     "target_sub",
                     "sender_location",
                     "target_location",
                     "username",
                     "password_file",
                     "password_env",
                     "password_tag",
                     "logon",
                     "tls",
                     "tls_ca",
                     "tls_cert",
                     "tls_key",
                     "heartbeat_seconds",
                     "reconnect_seconds",
                     "resend_chunk",
                     "reset_on_logon",
                     "timezone",
                     "start_time",
                     "end_time",
                     "start_day",
                     "end_day",
                     "input"});
  FixFeedConfig feed;
  feed.session = session_at(table);
  feed.name = table.contains("name") ? fix_text(required(table, "name")) : feed.session.target;
  feed.host = text(required(table, "host"));
  feed.port = std::to_string(integer(required(table, "port"), 1, 65535));
  const TlsFiles files{path_at(table, "tls_cert", folder), path_at(table, "tls_key", folder),
                       path_at(table, "tls_ca", folder)};
  if (table.contains("tls") ? flag(required(table, "tls"))
                            : !files.certificate.empty() || !files.authority.empty())
    feed.tls = files;
  feed.reconnect = seconds(integer_at(table, "reconnect_seconds", 3600, feed.reconnect.count()));
  feed.password_file = path_at(table, "password_file", folder);
  feed.password_variable = text(table, "password_env");
  feed.input = input_in(section(table, "input"), folder);
  return feed;
}

void read_serve(const toml::table& serve, const Folder& folder, ServeConfig& config) {
  allow_only(serve, {"store", "listen", "tokens", "tls_cert", "tls_key", "roll_at", "roll_timezone",
                     "max_connections", "idle_seconds", "rules", "statements"});
  if (serve.contains("store")) config.store = path_at(serve, "store", folder);
  if (serve.contains("listen")) config.listen = text(serve, "listen");
  config.tokens = path_at(serve, "tokens", folder);
  config.rules = path_at(serve, "rules", folder);
  config.statements = input_in(section(serve, "statements"), folder);
  config.tls = {path_at(serve, "tls_cert", folder), path_at(serve, "tls_key", folder)};
  if (const auto* at = serve.get("roll_at"))
    config.roll_at = at->is_string() && text(*at) == "never" ? std::nullopt : std::optional(time_of_day(*at));
  config.roll_timezone = zone_at(serve, "roll_timezone");
  config.most_connections = static_cast<std::size_t>(
      integer_at(serve, "max_connections", 10'000, static_cast<std::int64_t>(config.most_connections)));
  config.idle = seconds(integer_at(serve, "idle_seconds", 86'400, config.idle.count()));
}

}  // namespace

ReadOptions input_in(const toml::table& input, const Folder& folder) {
  allow_only(input, {"profile", "timezone", "date_order", "decimal", "encoding", "account", "currency",
                     "instruments", "premium", "sheet", "table"});
  ReadOptions options = read_options_in(input);
  options.instruments = path_at(input, "instruments", folder);
  options.premium = text(input, "premium");
  options.profile = text(input, "profile");
  if (!options.profile.empty() && !is_built_in_profile(options.profile))
    options.profile = folder / options.profile;
  return options;
}

ServeConfig serve_config_in(const toml::table& file, const Folder& folder) {
  ServeConfig config;
  read_serve(section(file, "serve"), folder, config);
  std::set<std::string> names{"http", "nats"};
  const auto require_new = [&](const std::string& name, const toml::table& table) {
    if (!names.insert(name).second)
      fail(table.source(), "another source is called " + in_quotes(name) + ": give this one a name");
  };
  for (const toml::table* table : sections(file, "fix"))
    require_new(config.sessions.emplace_back(fix_feed_at(*table, folder)).name, *table);
  for (const toml::table* table : sections(file, "follow")) {
    allow_only(*table, {"name", "path", "input"});
    const std::string path = text(required(*table, "path"));
    config.followed.push_back({table->contains("name") ? text(*table, "name") : path,
                               path_at(*table, "path", folder), input_in(section(*table, "input"), folder)});
    require_new(config.followed.back().name, *table);
  }
  return config;
}

}  // namespace deltamatch
