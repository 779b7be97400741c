#pragma once

#include <absl/functional/function_ref.h>

#include "net/http.hpp"
#include "net/socket.hpp"
#include "net/url.hpp"

namespace deltamatch {

/// Requests to one server, over a connection that is kept. A failure is a `NetworkError`, and the next
/// request connects again.
class HttpClient {
 public:
  struct Request {
    /// Below the path of the client's URL.
    std::vector<std::string> path;
    Query query{};
    Headers headers{};
    /// With one it is a POST.
    std::optional<std::string_view> body{};
    /// How long the server may be silent.
    Clock::duration patience = std::chrono::minutes(10);
  };

  struct Reply {
    unsigned status = 0;
    Headers headers;
    std::string body;
  };

  /// Throws an `InputError` unless `url` is http or https.
  HttpClient(const std::string& url, const std::string& authority_file, const Stop& stop);

  /// The body of a 200 goes to `take` as it comes, and not into the reply.
  Reply send(const Request& request, absl::FunctionRef<void(std::string_view)> take);
  Reply send(const Request& request);

  /// Sent with every request.
  Headers headers;

 private:
  Url base_;
  std::optional<Tls> tls_;
  const Stop& stop_;
  std::optional<Socket> socket_;
};

}  // namespace deltamatch
