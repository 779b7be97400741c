#pragma once

#include <functional>

#include "net/exchange.hpp"
#include "net/socket.hpp"

namespace deltamatch {

/// Called once, on any thread, when a piece of work is over: with its failure, if it had one.
using Done = std::function<void(std::exception_ptr)>;

/// Its functions are called on the one thread that serves all requests, so none may wait.
struct HttpService {
  /// Is given the head alone, so that a request which it refuses costs nothing. Returns whether the body is
  /// wanted.
  std::function<bool(Exchange&)> admit;
  std::function<void(Exchange&, Done)> answer;
  std::function<void(unsigned status)> count_reply;
  const Tls* tls = nullptr;
  std::size_t most_connections = 0;
  /// How long a connection may make no progress.
  Clock::duration idle{};
};

/// HTTP/1.1 on four threads, however many connections there are: one for requests, one for streams, and two
/// for those turns of a stream that may wait.
class HttpServer {
 public:
  /// Throws an `InputError`. Port 0 is any that is free.
  HttpServer(const std::string& host, const std::string& port);
  ~HttpServer();

  [[nodiscard]] std::string address() const;
  /// Returns after a stop, once every request under way has been answered.
  void serve(const HttpService& service, const Stop& stop);
  /// Has every stream asked for news soon. Any thread may call it.
  void wake_streams();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace deltamatch
