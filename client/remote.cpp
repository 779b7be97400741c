#include "client/remote.hpp"

#include <fmt/format.h>

#include "net/secret.hpp"

namespace deltamatch {

Remote::Remote(const RemoteOptions& options, const Stop& stop)
    : url_(printable(options.url)), client_(options.url, options.authority_file, stop) {
  const std::string token = read_secret(options.token_file, "DELTAMATCH_TOKEN");
  if (token != printable(token) || token.find(' ') != std::string::npos)
    throw InputError("a client's token must stand alone, on one line");
  if (!token.empty()) client_.headers["authorization"] = "Bearer " + token;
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

}  // namespace deltamatch
