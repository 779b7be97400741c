#include "net/streams.hpp"

#include <absl/cleanup/cleanup.h>

#include <boost/asio/redirect_error.hpp>

namespace deltamatch {
namespace {

using Occasion = EventSource::Occasion;

constexpr std::chrono::seconds kHeartbeat{1};
/// News waits this long after the last for every stream but one. However many there are, sending to them then
/// takes a bounded share of the processors from the writer.
constexpr std::chrono::microseconds kRestPerStream{100};

}  // namespace

void Streams::take(std::unique_ptr<Connection> connection, std::unique_ptr<Spool> first,
                   std::unique_ptr<EventSource> source) {
  ++count_;
  loop_.start(serve(std::move(connection), std::move(first), std::move(source)));
}

void Streams::wake() {
  if (count_ > 0 && !has_news_.exchange(true)) asio::post(loop_.context, [this] { ring_when_rested(); });
}

void Streams::stop_by(Clock::time_point deadline) {
  asio::post(loop_.context, [this, deadline] {
    loop_.stop_by(deadline);
    pulse_.cancel();
    ring();
  });
}

void Streams::wind_down() {
  asio::post(loop_.context, [this] { loop_.wind_down(); });
}

void Streams::run() {
  loop_.start(beat());
  loop_.run();
}

void Streams::ring() {
  ++rings_;
  bell_.cancel();
}

void Streams::ring_when_rested() {
  if (const Clock::time_point now = Clock::now(); now >= rested_at_) {
    rested_at_ = now + kRestPerStream * (std::max<std::size_t>(loop_.size(), 1) - 1);
    has_news_ = false;
    return ring();
  }
  rest_.expires_at(rested_at_);
  rest_.async_wait([this](const error_code& /*error*/) { ring_when_rested(); });
}

awaitable<void> Streams::beat() {
  for (error_code woken; !loop_.is_stopping(); ++beats_, ring()) {
    pulse_.expires_after(kHeartbeat);
    co_await pulse_.async_wait(asio::redirect_error(asio::use_awaitable, woken));
  }
}

awaitable<void> Streams::serve(std::unique_ptr<Connection> connection, std::unique_ptr<Spool> first,
                               std::unique_ptr<EventSource> source) {
  const absl::Cleanup count_out = [this] { --count_; };
  connection->join(loop_);
  Occasion occasion = Occasion::kNews;
  EventSource::Piece piece{std::move(first), true};
  const std::function<void(Done)> next_in_pool = [&](const Done& done) {
    waiting_turns_.post([&] { piece = source->next(occasion); }, done);
  };
  for (std::uint64_t rung = 0, beaten = 0;;) {
    if (const auto bytes = std::move(piece.bytes)) co_await connection->write(*bytes);
    if (piece.is_last) break;
    if (error_code woken; !piece.has_more && rung == rings_) {
      co_await bell_.async_wait(asio::redirect_error(asio::use_awaitable, woken));
    } else {
      co_await asio::post(loop_.context, asio::use_awaitable);
    }
    rung = rings_;
    occasion = loop_.is_stopping()                       ? Occasion::kStopping
               : std::exchange(beaten, beats_) != beats_ ? Occasion::kHeartbeat
                                                         : Occasion::kNews;
    if (source->may_wait(occasion)) {
      co_await wait_for(next_in_pool);
    } else {
      piece = source->next(occasion);
    }
  }
  co_await connection->close_gently();
}

}  // namespace deltamatch
