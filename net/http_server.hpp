#pragma once

#include <functional>

#include "net/http.hpp"
#include "net/spool.hpp"
#include "net/url.hpp"
#include "tables/json_text.hpp"

namespace deltamatch {

constexpr std::size_t kMostBodyBytes = std::size_t{64} << 20;
constexpr const char* kJsonType = "application/json";
constexpr const char* kCsvType = "text/csv; charset=utf-8";

/// Thrown to answer a request with a refusal.
struct HttpError : std::runtime_error {
  HttpError(unsigned code, const std::string& message) : std::runtime_error(message), status(code) {
    body.add("error", message);
  }
  unsigned status;
  Json body;
};

/// One request and its reply.
class Exchange {
 public:
  virtual ~Exchange() = default;

  /// It is read only now, so a request that is refused first costs nothing.
  virtual std::string_view body() = 0;
  /// Counts it at this size, if that is more, towards the limit on all bodies.
  virtual void count_unpacked(std::size_t size) = 0;

  virtual void reply(unsigned status, std::string_view type, std::string_view content) = 0;
  virtual void reply(std::string_view type, Spool& content) = 0;
  void reply(const Json& content) { reply(200, kJsonType, content.text() + '\n'); }

  /// A reply that lasts as long as the connection.
  virtual void begin_stream(std::string_view type) = 0;
  virtual void send(std::string_view bytes) = 0;

  std::string method;
  Url url;
  Headers headers;
  std::string peer;
  Headers reply_headers;
};

struct HttpService {
  /// Called on the connection's own thread.
  std::function<void(Exchange&)> handle;
  std::function<void(unsigned status)> count_reply;
  const Tls* tls = nullptr;
  std::size_t most_connections = 0;
  /// How long a connection may make no progress.
  Clock::duration idle{};
};

/// Returns after a stop, once every request under way has been answered.
void serve_http(Listener& listener, const HttpService& service, const Stop& stop);

}  // namespace deltamatch
