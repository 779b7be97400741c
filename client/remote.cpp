#include "client/remote.hpp"

#include <fmt/format.h>

#include <thread>

#include "deltamatch/wire.hpp"
#include "net/log.hpp"
#include "net/secret.hpp"

namespace deltamatch {
namespace {

constexpr std::chrono::minutes kLongestOutage{1};

std::vector<Reject> rejects_in(simdjson::simdjson_result<simdjson::dom::element> list) {
  std::vector<Reject> rejects;
  if (!list.is_array()) return rejects;
  for (const auto one : list)
    rejects.push_back({text_at(one, "file"), one["line"], text_at(one, "column"), text_at(one, "value"),
                       text_at(one, "cause"), "", one["seq"]});
  return rejects;
}

}  // namespace

std::vector<Warning> warnings_in(simdjson::simdjson_result<simdjson::dom::element> rows) {
  std::vector<Warning> warnings;
  if (!rows.is_array()) return warnings;
  for (const auto row : rows) {
    const std::string source = text_at(row, "source");
    const std::string message = text_at(row, "message");
    const std::size_t colon = source.rfind(':');
    Warning& warning = warnings.emplace_back(
        Warning{.id = text_at(row, "id"),
                .symbol = text_at(row, "symbol"),
                .file = colon == std::string::npos ? "" : source.substr(0, colon),
                .line = std::strtoull(source.c_str() + (source.find_last_of(": ") + 1), nullptr, 10),
                .message = message,
                .cause = message.substr(0, message.find(" ("))});
    while (to_string(warning.kind) != text_at(row, "kind") && warning.kind != Warning::Kind::kLookAlike)
      warning.kind = static_cast<Warning::Kind>(static_cast<int>(warning.kind) + 1);
  }
  return warnings;
}

Remote::Remote(const RemoteOptions& options, const Stop& stop)
    : url_(printable(options.url)), client_(options.url, options.authority_file, stop) {
  const std::string token = read_secret(options.token_file, "DELTAMATCH_TOKEN");
  if (token != printable(token) || token.find(' ') != std::string::npos)
    throw InputError("a client's token must stand alone, on one line");
  if (!token.empty()) client_.headers["authorization"] = "Bearer " + token;
  if (!options.author.empty()) client_.headers["deltamatch-author"] = printable(options.author);
}

Headers Remote::ask(const HttpClient::Request& request, absl::FunctionRef<void(std::string_view)> take) {
  HttpClient::Reply reply = client_.send(request, take);
  if (reply.status == 200) return std::move(reply.headers);
  std::string_view reason = "it may not be a deltamatch server";
  if (const auto error = parser_.parse(reply.body)["error"]; error.is_string())
    reason = error.get_string().value();
  const std::string message =
      fmt::format("{} says {}: {}{}", url_, reply.status, printable(reason),
                  reply.status == 401 ? " (set DELTAMATCH_TOKEN, or give --token-file)" : "");
  if (reply.status == 408 || (reply.status >= 502 && reply.status <= 504)) throw NetworkError(message);
  throw Refusal(reply.status, message);
}

simdjson::dom::element Remote::ask(const HttpClient::Request& request) {
  std::string body;
  ask(request, [&](std::string_view piece) { body += piece; });
  auto parsed = parser_.parse(body);
  if (!parsed["store"].is_string()) throw Refusal(200, url_ + " is not a deltamatch server");
  return parsed.value();
}

Receipt Remote::post(const std::string& store, const std::string& rows) {
  for (std::optional<Clock::time_point> lost;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    try {
      const auto reply = ask({{"v1", "trades"},
                              {{"partial", "true"}, {"store", store}},
                              {{"content-type", std::string(kWireType)}},
                              rows});
      return {reply["version"],
              reply["accepted"],
              reply["duplicates"],
              rejects_in(reply["rejects"]),
              rejects_in(reply["late_rejects"]),
              warnings_in(reply["warnings"])};
    } catch (const NetworkError& error) {
      if (lost && Clock::now() - *lost > kLongestOutage) throw;
      if (!lost) log_warning(std::string(error.what()) + "; sending again");
      lost = lost.value_or(Clock::now());
    }
  }
}

}  // namespace deltamatch
