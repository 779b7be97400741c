#pragma once

#include <simdjson.h>

#include "deltamatch/tables.hpp"
#include "net/http_client.hpp"

namespace deltamatch {

struct RemoteOptions {
  std::string url;
  /// If empty, the token is `DELTAMATCH_TOKEN`'s, if any.
  std::string token_file;
  std::string authority_file;
  /// Whom a server with no tokens is to name for writes.
  std::string author{};
};

/// A server's answer that asking again would not change.
class Refusal : public std::runtime_error {
 public:
  Refusal(unsigned code, const std::string& message) : std::runtime_error(message), status(code) {}
  unsigned status;
};

/// A running server. A failure that may pass is a `NetworkError`.
class Remote {
 public:
  Remote(const RemoteOptions& options, const Stop& stop);

  /// Returns the headers of a 200, whose body has gone to `take`.
  Headers ask(const HttpClient::Request& request, absl::FunctionRef<void(std::string_view)> take);
  /// Valid until the next call.
  simdjson::dom::element ask(const HttpClient::Request& request);
  /// Books a run of rows in their wire form, waiting a minute for a server that is away. Rows that were
  /// booked before a reply was lost count as duplicates when they are sent again.
  Receipt post(const std::string& store, const std::string& rows);

 private:
  std::string url_;
  HttpClient client_;
  simdjson::dom::parser parser_;
};

inline std::string text_at(simdjson::dom::element object, std::string_view key) {
  return std::string(object[key].get_string().value());
}

/// From rows with the columns of the `warnings` table; none if it is no list.
std::vector<Warning> warnings_in(simdjson::simdjson_result<simdjson::dom::element> rows);

}  // namespace deltamatch
