#include "net/http_server.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/beast/http/string_body.hpp>
#include <list>
#include <thread>

#include "values/text.hpp"
#include "net/log.hpp"

namespace deltamatch {
namespace {

namespace http = boost::beast::http;

constexpr std::uint32_t kMostHeaderBytes = 16 << 10;
/// Of all the requests that are being read or booked.
constexpr std::size_t kMostBodyBytesAtOnce = 4 * kMostBodyBytes;
/// Connections past the limit are told so, by at most this many threads more.
constexpr std::size_t kMostBeingRefused = 64;
constexpr std::chrono::seconds kTimeForHeaders{10};
/// A body that comes more slowly than this is idle.
constexpr std::size_t kLeastBytesPerSecond = 16 << 10;

struct Shared {
  const HttpService& service;
  const Stop& stop;
  std::atomic<std::size_t> body_bytes = 0;
};

class HttpExchange final : public Exchange {
 public:
  HttpExchange(Socket& socket, Inbox& inbox, Shared& shared)
      : socket_(socket), inbox_(inbox), shared_(shared) {
    parser_.header_limit(kMostHeaderBytes);
    parser_.body_limit(kMostBodyBytes);
    peer = socket.peer();
  }
  ~HttpExchange() override { shared_.body_bytes -= body_bytes_; }

  /// Returns whether the connection can take another.
  bool run() {
    try {
      read_head();
      shared_.service.handle(*this);
    } catch (const HttpError& error) {
      refuse(error);
    } catch (const Spool::NoRoom& error) {
      refuse({503, error.what()});
    } catch (const NetworkError&) {
      throw;
    } catch (const std::exception& error) {
      log_error(fmt::format("{} {}: {}", method, url.target(), error.what()));
      refuse({500, error.what()});
    }
    return stays_open_;
  }

  void refuse(const HttpError& error) {
    if (replied_) {
      stays_open_ = false;
      return;
    }
    if (error.status == 503) reply_headers["retry-after"] = "1";
    reply(error.status, kJsonType, error.body.text() + '\n');
  }

  std::string_view body() override {
    if (!parser_.is_done() && same_ignoring_case(headers.value("expect"), "100-continue"))
      socket_.write("HTTP/1.1 100 Continue\r\n\r\n");
    const Clock::time_point began = Clock::now();
    const std::string& content = parser_.get().body();
    while (!parser_.is_done()) {
      parse_more(std::min(Clock::now(), began + std::chrono::seconds(content.size() / kLeastBytesPerSecond)) +
                 shared_.service.idle);
      count_unpacked(content.size());
    }
    return content;
  }

  void count_unpacked(std::size_t size) override {
    if (size <= body_bytes_) return;
    const std::size_t under_way = shared_.body_bytes += size - std::exchange(body_bytes_, size);
    if (under_way > kMostBodyBytesAtOnce)
      throw HttpError(503, "the requests under way have 256 MiB between them: send this one again");
  }

  void reply(unsigned status, std::string_view type, std::string_view content) override {
    socket_.write(head(status, type, content.size()).append(method == "HEAD" ? "" : content));
  }

  void reply(std::string_view type, Spool& content) override {
    socket_.write(head(200, type, content.size()));
    content.drain([&](std::string_view piece) { send(piece); });
  }

  void begin_stream(std::string_view type) override { socket_.write(head(200, type, std::nullopt)); }

  void send(std::string_view bytes) override {
    if (method != "HEAD") socket_.write(bytes);
  }

 private:
  void parse_more(Clock::time_point deadline) {
    boost::system::error_code error = http::error::need_more;
    if (const std::string_view unread = inbox_.unread(); !unread.empty())
      inbox_.consume(parser_.put(boost::asio::buffer(unread.data(), unread.size()), error));
    if (error == http::error::header_limit) throw HttpError(431, "the headers are over 16 KiB");
    if (error == http::error::body_limit) throw HttpError(413, "the body is over 64 MiB: send it in parts");
    if (!error) return;
    if (error != http::error::need_more) throw HttpError(400, "this is not HTTP/1.1: " + error.message());
    const auto count = inbox_.fill(socket_, deadline, true);
    if (!count) throw HttpError(408, "the request did not arrive in time");
    if (count == 0) throw NetworkError("closed in the middle of a request");
  }

  void read_head() {
    const Clock::time_point deadline =
        Clock::now() + std::min<Clock::duration>(kTimeForHeaders, shared_.service.idle);
    while (!parser_.is_header_done()) parse_more(deadline);
    const auto& request = parser_.get();
    method = request.method_string();
    for (const auto& field : request) {
      std::string& value = headers[absl::AsciiStrToLower(std::string(field.name_string()))];
      value.append(value.empty() ? "" : ",").append(field.value());
    }
    auto parsed = Url::parse(request.target());
    if (!parsed) throw HttpError(400, "the path or query has a character that must be percent-encoded");
    url = std::move(*parsed);
  }

  std::string head(unsigned status, std::string_view type, std::optional<std::uint64_t> size) {
    replied_ = true;
    stays_open_ = size && parser_.is_done() && parser_.keep_alive() && !shared_.stop.raised();
    shared_.service.count_reply(status);
    std::string text;
    text.reserve(512);
    fmt::format_to(std::back_inserter(text),
                   "HTTP/1.1 {} {}\r\ncontent-type: {}\r\nconnection: {}\r\ncache-control: "
                   "no-store\r\nx-content-type-options: nosniff\r\n",
                   status, std::string_view(http::obsolete_reason(http::int_to_status(status))), type,
                   stays_open_ ? "keep-alive" : "close");
    if (size) fmt::format_to(std::back_inserter(text), "content-length: {}\r\n", *size);
    return std::move(text.append(reply_headers.lines()).append("\r\n"));
  }

  Socket& socket_;
  Inbox& inbox_;
  Shared& shared_;
  http::request_parser<http::string_body> parser_;
  std::size_t body_bytes_ = 0;
  bool replied_ = false;
  bool stays_open_ = false;
};

void converse(Socket socket, Shared& shared, bool is_one_too_many) {
  const HttpService& service = shared.service;
  try {
    if (service.tls != nullptr) socket.accept_tls(*service.tls, Clock::now() + kTimeForHeaders);
    Inbox inbox;
    if (is_one_too_many) {
      HttpExchange(socket, inbox, shared)
          .refuse({503, fmt::format("the limit of {} connections is reached", service.most_connections)});
    } else {
      do {
        if (inbox.unread().empty() && inbox.fill(socket, Clock::now() + service.idle, false).value_or(0) == 0)
          return;
      } while (HttpExchange(socket, inbox, shared).run());
    }
    socket.close_gently();
  } catch (const std::exception& error) {
    log_info(fmt::format("{}: {}", socket.peer(), error.what()));
  }
}

}  // namespace

void serve_http(Listener& listener, const HttpService& service, const Stop& stop) {
  struct Connection {
    bool refused = false;
    std::atomic<bool> over = false;
    std::jthread thread;
  };
  Shared shared{service, stop};
  std::list<Connection> connections;
  while (auto socket = listener.accept(stop, service.idle)) {
    connections.remove_if([](const Connection& connection) { return connection.over.load(); });
    if (connections.size() >= service.most_connections + kMostBeingRefused) continue;
    const auto served =
        static_cast<std::size_t>(std::ranges::count(connections, false, &Connection::refused));
    Connection& connection = connections.emplace_back();
    connection.refused = served >= service.most_connections;
    try {
      connection.thread = std::jthread([&connection, &shared, own = std::move(*socket)]() mutable {
        converse(std::move(own), shared, connection.refused);
        connection.over = true;
      });
    } catch (const std::system_error& error) {
      log_warning(std::string("cannot start a thread for a connection: ") + error.what());
      connections.pop_back();
    }
  }
}

}  // namespace deltamatch
