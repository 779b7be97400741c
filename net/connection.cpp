#include "net/connection.hpp"

#include <netinet/tcp.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/redirect_error.hpp>
#include <sstream>

#include "net/log.hpp"

namespace deltamatch {
namespace {

auto into(error_code& error) {
  return asio::redirect_error(asio::use_awaitable, error);
}

}  // namespace

void Loop::start(awaitable<void> task) {
  asio::co_spawn(context, std::move(task), [](const std::exception_ptr& failure) {
    try {
      if (failure) std::rethrow_exception(failure);
    } catch (const std::exception& error) {
      log_info(error.what());
    }
  });
}

void Loop::run() {
  start(watch_deadlines());
  context.run();
}

void Loop::stop_by(Clock::time_point deadline) {
  last_deadline_ = deadline;
  watch_.cancel();
}

void Loop::wind_down() {
  is_winding_down_ = true;
  watch_.cancel();
}

awaitable<void> Loop::watch_deadlines() {
  for (error_code woken; !is_winding_down_ || !connections_.empty();) {
    const Clock::time_point now = Clock::now();
    for (Connection* connection : connections_) {
      if (now >= std::min(connection->deadline_, last_deadline_) ||
          (is_stopping() && connection->is_between_requests_))
        connection->socket_.cancel(woken);
    }
    watch_.expires_after(std::chrono::milliseconds(is_stopping() ? 10 : 200));
    co_await watch_.async_wait(into(woken));
  }
}

Connection::Connection(tcp::socket socket, Loop& loop, std::atomic<std::size_t>& open,
                       Clock::duration patience)
    : socket_(std::move(socket)), loop_(&loop), open_(open), patience_(patience) {
  error_code gone;
  socket_.set_option(tcp::no_delay(true), gone);
  socket_.non_blocking(true, gone);
  peer_ = socket_.remote_endpoint(gone);
  loop.connections_.insert(this);
  ++open_;
}

Connection::~Connection() {
  leave();
  --open_;
}

void Connection::leave() {
  if (Loop* const left = std::exchange(loop_, nullptr)) left->connections_.erase(this);
}

void Connection::join(Loop& loop) {
  socket_ = tcp::socket(loop.context, peer_.protocol(), socket_.release());
  socket_.non_blocking(true);
  // The kernel would otherwise hold megabytes for each reader that has stalled.
  constexpr int kMostUnsent = 64 << 10;
  setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kMostUnsent, sizeof kMostUnsent);
  inbox = {};
  (loop_ = &loop)->connections_.insert(this);
}

void Connection::check(const error_code& error, const char* doing) const {
  if (!error) return;
  std::ostringstream text;
  text << peer_ << ": " << doing << ": "
       << (error == asio::error::operation_aborted ? "timed out" : error.message());
  throw NetworkError(text.str());
}

awaitable<void> Connection::accept_tls(const Tls& tls, Clock::time_point deadline) {
  error_code error;
  deadline_ = deadline;
  co_await secure_.emplace(socket_, *tls.context)
      .async_handshake(asio::ssl::stream_base::server, into(error));
  check(error, "TLS");
}

awaitable<std::optional<std::size_t>> Connection::read(Clock::time_point deadline, bool is_between_requests) {
  if (Clock::now() >= deadline) co_return std::nullopt;
  error_code error;
  deadline_ = deadline;
  is_between_requests_ = is_between_requests;
  const asio::mutable_buffer room = inbox.prepare(
      std::max<std::size_t>(inbox.capacity() - inbox.size(), is_between_requests ? 2 << 10 : 128 << 10));
  std::size_t count = 0;
  if (secure_) {
    count = co_await secure_->async_read_some(room, into(error));
  } else {
    count = co_await socket_.async_read_some(room, into(error));
  }
  is_between_requests_ = false;
  inbox.commit(count);
  if (error == asio::error::operation_aborted) co_return std::nullopt;
  if (error != asio::error::eof && error != asio::ssl::error::stream_truncated) check(error, "cannot read");
  co_return count;
}

awaitable<void> Connection::write(std::string_view bytes) {
  for (error_code error; !bytes.empty(); check(error, "cannot write")) {
    deadline_ = Clock::now() + patience_;
    if (secure_) {
      bytes.remove_prefix(co_await secure_->async_write_some(asio::buffer(bytes), into(error)));
      continue;
    }
    // Nearly always there is room, and then the loop need not be gone through.
    bytes.remove_prefix(socket_.write_some(asio::buffer(bytes), error));
    if (error == asio::error::would_block) co_await socket_.async_wait(tcp::socket::wait_write, into(error));
  }
}

awaitable<void> Connection::write(const Spool& spool) {
  std::string scratch;
  for (std::uint64_t sent = 0; sent < spool.size();) {
    const std::string_view piece = spool.piece_at(sent, scratch);
    co_await write(piece);
    sent += piece.size();
    // A fast reader of a large reply must not keep the thread to itself.
    if (sent < spool.size()) co_await asio::post(loop_->context, asio::use_awaitable);
  }
}

awaitable<void> Connection::close_gently() {
  error_code error;
  const Clock::time_point deadline = deadline_ = Clock::now() + std::chrono::seconds(2);
  is_between_requests_ = true;
  if (secure_) co_await secure_->async_shutdown(into(error));
  socket_.shutdown(tcp::socket::shutdown_send, error);
  while (!error && Clock::now() < deadline)
    co_await socket_.async_read_some(inbox.prepare(16 << 10), into(error));
}

awaitable<void> wait_for(const std::function<void(Done)>& start) {
  return asio::async_initiate<const asio::use_awaitable_t<>&, void(std::exception_ptr)>(
      [&start](auto resume) {
        const auto waiting = std::make_shared<decltype(resume)>(std::move(resume));
        const Done done = [waiting](const std::exception_ptr& failure) {
          const auto executor = asio::get_associated_executor(*waiting);
          asio::post(executor, [resumed = std::move(*waiting), failure]() mutable { resumed(failure); });
        };
        try {
          start(done);
        } catch (const std::exception&) {
          done(std::current_exception());
        }
      },
      asio::use_awaitable);
}

}  // namespace deltamatch
