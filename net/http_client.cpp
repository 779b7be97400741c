#include "net/http_client.hpp"

#include <absl/strings/ascii.h>

#include <boost/beast/core/flat_buffer.hpp>

#include "deltamatch/reading.hpp"
#include "net/asio.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

Url http_url(const std::string& text) {
  auto url = Url::parse(text);
  if (!url || (url->scheme != "http" && url->scheme != "https") || url->host.empty())
    throw InputError(in_quotes(text) + " is not a URL such as http://127.0.0.1:7400");
  return std::move(*url);
}

}  // namespace

HttpClient::HttpClient(const std::string& url, const std::string& authority_file, const Stop& stop)
    : base_(http_url(url)), stop_(stop) {
  if (base_.scheme == "https") tls_.emplace(Tls::Role::kClient, TlsFiles{.authority = authority_file});
  headers["host"] = base_.authority();
}

HttpClient::Reply HttpClient::send(const Request& request, absl::FunctionRef<void(std::string_view)> take) {
  std::optional<Socket> socket = std::exchange(socket_, std::nullopt);
  if (!socket) {
    socket = Socket::connect(base_.host,
                             !base_.port.empty() ? base_.port
                             : tls_              ? "443"
                                                 : "80",
                             tls_ ? &*tls_ : nullptr, stop_,
                             std::min<Clock::duration>(request.patience, std::chrono::minutes(1)));
  }
  Url url = base_;
  url.path.insert(url.path.end(), request.path.begin(), request.path.end());
  url.query = request.query;
  http::request_header<> head;
  head.method(request.body ? http::verb::post : http::verb::get);
  head.target(url.target());
  for (const Headers* given : {&std::as_const(headers), &request.headers}) {
    for (const auto& [name, value] : *given) head.set(name, value);
  }
  head.set(http::field::content_length, std::to_string(request.body.value_or("").size()));
  socket->write(head_text(head, head.method()).append(request.body.value_or("")));

  // The body is taken from the parser as it comes, so only the size that it reserves would be large.
  http::response_parser<http::string_body> parser;
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  boost::beast::flat_buffer inbox;
  while (!parser.is_done()) {
    boost::system::error_code error = http::error::need_more;
    if (inbox.size() > 0) inbox.consume(parser.put(inbox.data(), error));
    if (std::string& body = parser.get().body(); !body.empty() && parser.get().result_int() == 200) {
      take(body);
      body.clear();
    }
    if (error == http::error::need_more) {
      const asio::mutable_buffer room = inbox.prepare(std::size_t{1} << 16);
      const auto count = socket->read({static_cast<char*>(room.data()), room.size()},
                                      Clock::now() + request.patience, false);
      if (!count) throw NetworkError("the server is silent");
      inbox.commit(*count);
      if (count > 0) continue;
      if (!parser.got_some()) throw NetworkError("the server closed the connection");
      parser.put_eof(error);
    }
    if (error) throw NetworkError("the reply is cut short, or is not HTTP: " + error.message());
  }
  if (parser.keep_alive()) socket_ = std::move(socket);
  Reply reply{parser.get().result_int(), {}, std::move(parser.get().body())};
  for (const auto& field : parser.get())
    reply.headers[absl::AsciiStrToLower(std::string(field.name_string()))] = field.value();
  return reply;
}

HttpClient::Reply HttpClient::send(const Request& request) {
  std::string body;
  Reply reply = send(request, [&](std::string_view piece) { body += piece; });
  if (reply.status == 200) reply.body = std::move(body);
  return reply;
}

}  // namespace deltamatch
