#pragma once

#include "net/connection.hpp"
#include "system/threads.hpp"

namespace deltamatch {

/// Serves the replies that never end, on a thread of their own, so that no number of them holds up a request.
class Streams {
 public:
  /// Any thread may call these. `connection` has left its loop, and has been sent the reply's head.
  void take(std::unique_ptr<Connection> connection, std::unique_ptr<Spool> first,
            std::unique_ptr<EventSource> source);
  void wake();
  void stop_by(Clock::time_point deadline);
  /// No more are coming, so `run` returns after the last.
  void wind_down();

  void run();

 private:
  awaitable<void> serve(std::unique_ptr<Connection> connection, std::unique_ptr<Spool> first,
                        std::unique_ptr<EventSource> source);
  awaitable<void> beat();
  void ring_when_rested();
  void ring();

  Loop loop_;
  ThreadPool waiting_turns_{2};
  /// Streams with nothing to send wait on the bell, which never expires: it is rung by cancelling it.
  asio::steady_timer bell_{loop_.context, Clock::time_point::max()};
  asio::steady_timer rest_{loop_.context};
  asio::steady_timer pulse_{loop_.context};
  std::uint64_t rings_ = 0;
  std::uint64_t beats_ = 1;
  Clock::time_point rested_at_;
  std::atomic<bool> has_news_ = false;
  std::atomic<std::size_t> count_ = 0;
};

}  // namespace deltamatch
