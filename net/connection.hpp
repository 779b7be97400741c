#pragma once

#include "net/asio.hpp"

// After Asio's own prerequisites.
#include <boost/asio/awaitable.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <unordered_set>

#include "net/http_server.hpp"

namespace deltamatch {

using asio::awaitable;

class Connection;

/// A thread's connections. One timer watches all their deadlines, since setting one for each read costs
/// system calls.
class Loop {
 public:
  /// Runs `task` on this loop, and logs what it throws.
  void start(awaitable<void> task);
  /// Returns after `wind_down`, once the last connection is gone.
  void run();
  /// For this loop's own thread. Connections that are between requests end now, and the rest have until
  /// `deadline`.
  void stop_by(Clock::time_point deadline);
  void wind_down();

  [[nodiscard]] bool is_stopping() const { return last_deadline_ != Clock::time_point::max(); }
  [[nodiscard]] std::size_t size() const { return connections_.size(); }

  asio::io_context context{1};

 private:
  friend Connection;
  awaitable<void> watch_deadlines();

  std::unordered_set<Connection*> connections_;
  asio::steady_timer watch_{context};
  Clock::time_point last_deadline_ = Clock::time_point::max();
  bool is_winding_down_ = false;
};

/// An accepted socket, plain or under TLS. It has one operation under way at a time, and a failure is a
/// `NetworkError`.
class Connection {
 public:
  /// `open` counts it while it lasts.
  Connection(tcp::socket socket, Loop& loop, std::atomic<std::size_t>& open, Clock::duration patience);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  awaitable<void> accept_tls(const Tls& tls, Clock::time_point deadline);
  /// Adds to `inbox`, and returns how much: 0 at the end, and nothing at the deadline.
  awaitable<std::optional<std::size_t>> read(Clock::time_point deadline, bool is_between_requests);
  /// Each gives up after its patience with no progress.
  awaitable<void> write(std::string_view bytes);
  awaitable<void> write(const Spool& spool);
  /// Closing with input unread would reset the connection, and the peer could lose what was written to it.
  awaitable<void> close_gently();

  /// Hands it to another loop, for a long reply: `leave` on the old one's thread, and then `join` on the new
  /// one's.
  void leave();
  void join(Loop& loop);

  boost::beast::flat_buffer inbox;

 private:
  friend Loop;
  void check(const error_code& error, const char* doing) const;

  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> secure_;
  Loop* loop_;
  std::atomic<std::size_t>& open_;
  const Clock::duration patience_;
  tcp::endpoint peer_;
  Clock::time_point deadline_ = Clock::time_point::max();
  bool is_between_requests_ = false;
};

/// Has `start` begin some work, and resumes the caller on its own loop when that is done. Throws the work's
/// failure.
awaitable<void> wait_for(const std::function<void(Done)>& start);

}  // namespace deltamatch
