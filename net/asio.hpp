#pragma once

#include <utility>

// After <utility>, which Asio takes for granted.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "net/socket.hpp"

/// Asio and Beast, for this folder's sources alone: they take long to compile.
namespace deltamatch {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

struct Tls::Context : asio::ssl::context {
  using context::context;
};

/// The start line and the fields. A body may be large, and is sent as it is.
template <bool kIsRequest>
std::string head_text(const http::header<kIsRequest>& head, auto method_or_status) {
  std::string text;
  const http::fields::writer writer(head, head.version(), method_or_status);
  const auto pieces = writer.get();
  for (const asio::const_buffer piece : boost::beast::buffers_range_ref(pieces))
    text.append(static_cast<const char*>(piece.data()), piece.size());
  return text;
}

}  // namespace deltamatch
