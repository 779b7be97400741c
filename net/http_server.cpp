#include "net/http_server.hpp"

#include <absl/strings/ascii.h>
#include <fmt/chrono.h>

#include "deltamatch/reading.hpp"
#include "net/streams.hpp"
#include "values/text.hpp"

// After Asio's own prerequisites.
#include <boost/asio/redirect_error.hpp>
#include <sstream>
#include <thread>

namespace deltamatch {
namespace {

using RequestParser = http::request_parser<http::string_body>;

constexpr std::uint32_t kMostHeaderBytes = 16 << 10;
/// Connections past the limit are told so, up to this many at once.
constexpr std::size_t kMostBeingRefused = 64;
constexpr std::chrono::seconds kTimeForHeaders{10};
/// A body that comes more slowly than this is idle.
constexpr std::size_t kLeastBytesPerSecond = 16 << 10;

awaitable<void> parse_more(Connection& connection, RequestParser& parser, Clock::time_point deadline) {
  error_code error = http::error::need_more;
  if (connection.inbox.size() > 0) connection.inbox.consume(parser.put(connection.inbox.data(), error));
  if (error == http::error::header_limit) throw HttpError(431, "the headers are over 16 KiB");
  if (error == http::error::body_limit) throw HttpError(413, "the body is over 64 MiB: send it in parts");
  if (!error) co_return;
  if (error != http::error::need_more) throw HttpError(400, "this is not HTTP/1.1: " + error.message());
  if (connection.inbox.size() > std::size_t{4} * kMostHeaderBytes)
    throw HttpError(400, "a line of HTTP is too long");
  const std::optional<std::size_t> count = co_await connection.read(deadline, false);
  if (!count) throw HttpError(408, "the request did not arrive in time");
  if (count == 0) throw HttpError(400, "the connection was closed in the middle of a request");
}

void take_head(const http::request_header<>& head, Exchange& exchange) {
  exchange.method = head.method_string();
  for (const auto& field : head) {
    std::string& value = exchange.headers[absl::AsciiStrToLower(std::string(field.name_string()))];
    value.append(value.empty() ? "" : ",").append(field.value());
  }
  auto parsed = Url::parse(head.target());
  if (!parsed) throw HttpError(400, "the path or query has a character that must be percent-encoded");
  exchange.url = std::move(*parsed);
}

const std::string& date_now() {
  thread_local std::time_t second = 0;
  thread_local std::string text;
  if (const std::time_t now = std::time(nullptr); std::exchange(second, now) != now)
    text = fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(now));
  return text;
}

std::string reply_head(const Exchange::Reply& reply, bool stays_open) {
  http::response_header<> head;
  head.result(reply.status);
  head.insert(http::field::date, date_now());
  head.insert(http::field::connection, stays_open ? "keep-alive" : "close");
  head.insert(http::field::cache_control, "no-store");
  head.insert("x-content-type-options", "nosniff");
  if (!reply.events)
    head.insert(http::field::content_length,
                std::to_string(reply.text.size() + (reply.spool ? reply.spool->size() : 0)));
  for (const auto& [name, value] : reply.headers) head.insert(name, value);
  return head_text(head, reply.status);
}

}  // namespace

class HttpServer::State {
 public:
  void serve(const HttpService& service, const Stop& stop) {
    service_ = &service;
    requests.start(accept_all());
    const std::jthread streaming([this] { streams.run(); });
    std::jthread requesting([this] { requests.run(); });
    while (stop.sleep_for(std::chrono::hours(1))) continue;
    const Clock::time_point deadline = Clock::now() + Stop::kTimeToFinish;
    asio::post(requests.context, [this, deadline] {
      acceptor.close();
      requests.stop_by(deadline);
      requests.wind_down();
    });
    streams.stop_by(deadline);
    requesting.join();
    streams.wind_down();
  }

  Loop requests;
  tcp::acceptor acceptor{requests.context};
  Streams streams;

 private:
  awaitable<void> accept_all() {
    asio::steady_timer pause(requests.context);
    for (error_code error; acceptor.is_open();) {
      tcp::socket socket = co_await acceptor.async_accept(asio::redirect_error(asio::use_awaitable, error));
      if (!error && open_ < service_->most_connections + kMostBeingRefused) {
        const bool is_one_too_many = open_ >= service_->most_connections;
        requests.start(
            converse(std::make_unique<Connection>(std::move(socket), requests, open_, service_->idle),
                     is_one_too_many));
      }
      if (!error || !acceptor.is_open()) continue;
      // Most likely out of descriptors, which trying again at once would not mend.
      pause.expires_after(std::chrono::milliseconds(10));
      co_await pause.async_wait(asio::redirect_error(asio::use_awaitable, error));
    }
  }

  awaitable<void> read_and_answer(Connection& connection, RequestParser& parser, Exchange& exchange) {
    parser.header_limit(kMostHeaderBytes);
    parser.body_limit(kMostBodyBytes);
    const Clock::time_point began = Clock::now();
    while (!parser.is_header_done())
      co_await parse_more(connection, parser,
                          began + std::min<Clock::duration>(kTimeForHeaders, service_->idle));
    take_head(parser.get(), exchange);
    if (service_->admit(exchange) && !parser.is_done()) {
      if (same_ignoring_case(exchange.headers.value("expect"), "100-continue"))
        co_await connection.write("HTTP/1.1 100 Continue\r\n\r\n");
      for (const std::string& body = parser.get().body(); !parser.is_done();
           exchange.count_body(body.size())) {
        const Clock::time_point on_pace = began + std::chrono::seconds(body.size() / kLeastBytesPerSecond);
        const Clock::time_point deadline = std::min(Clock::now(), on_pace) + service_->idle;
        co_await parse_more(connection, parser, deadline);
      }
      exchange.body = std::move(parser.get().body());
    }
    const std::function<void(Done)> answer = [&](Done done) { service_->answer(exchange, std::move(done)); };
    co_await wait_for(answer);
  }

  awaitable<void> converse(std::unique_ptr<Connection> connection, bool is_one_too_many) {
    if (service_->tls != nullptr)
      co_await connection->accept_tls(*service_->tls, Clock::now() + kTimeForHeaders);
    for (bool stays_open = true; stays_open;) {
      if (!is_one_too_many && connection->inbox.size() == 0) {
        const std::optional<std::size_t> count =
            co_await connection->read(Clock::now() + service_->idle, true);
        if (count.value_or(0) == 0) co_return;
      }
      Exchange exchange(body_bytes_);
      RequestParser parser;
      try {
        if (is_one_too_many)
          throw HttpError(503,
                          fmt::format("the limit of {} connections is reached", service_->most_connections));
        co_await read_and_answer(*connection, parser, exchange);
      } catch (const NetworkError&) {
        throw;
      } catch (const std::exception&) {
        exchange.refuse(std::current_exception());
      }

      Exchange::Reply& reply = exchange.out;
      service_->count_reply(reply.status);
      stays_open = !reply.events && parser.is_done() && parser.keep_alive() && !requests.is_stopping();
      std::string start = reply_head(reply, stays_open);
      if (exchange.method == "HEAD") reply = {};
      co_await connection->write(start.append(reply.text));
      if (reply.events) {
        connection->leave();
        co_return streams.take(std::move(connection), std::move(reply.spool), std::move(reply.events));
      }
      if (reply.spool) co_await connection->write(*reply.spool);
    }
    co_await connection->close_gently();
  }

  const HttpService* service_ = nullptr;
  std::atomic<std::size_t> open_ = 0;
  std::atomic<std::size_t> body_bytes_ = 0;
};

HttpServer::HttpServer(const std::string& host, const std::string& port) : state_(std::make_unique<State>()) {
  try {
    asio::io_context& context = state_->requests.context;
    const std::string literal = host == "localhost" ? "127.0.0.1" : host;
    state_->acceptor = tcp::acceptor(
        context, tcp::resolver(context).resolve(literal, port, tcp::resolver::passive).begin()->endpoint());
  } catch (const boost::system::system_error& error) {
    throw InputError("cannot listen on " + printable(host + ':' + port) + ": " + error.code().message());
  }
}

HttpServer::~HttpServer() = default;

std::string HttpServer::address() const {
  std::ostringstream text;
  text << state_->acceptor.local_endpoint();
  return text.str();
}

void HttpServer::serve(const HttpService& service, const Stop& stop) {
  state_->serve(service, stop);
}

void HttpServer::wake_streams() {
  state_->streams.wake();
}

}  // namespace deltamatch
