#include "net/socket.hpp"

#include <poll.h>

#include "deltamatch/reading.hpp"
#include "net/asio.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// Asio's objects need one, though nothing here is asynchronous.
asio::io_context& idle_context() {
  static asio::io_context one;
  return one;
}

void check(const error_code& error, std::string_view doing) {
  if (error) throw NetworkError(std::string(doing) + ": " + error.message());
}

/// Asio's blocking calls have no time limit, so this gives them one, below TLS.
struct TimedSocket {
  using lowest_layer_type = tcp::socket::lowest_layer_type;
  using executor_type = tcp::socket::executor_type;
  lowest_layer_type& lowest_layer() { return socket.lowest_layer(); }
  executor_type get_executor() { return socket.get_executor(); }

  /// It waits first, as a reply is seldom there yet.
  template <class Buffers>
  std::size_t read_some(const Buffers& buffers, error_code& error) {
    do {
      error = asio::error::timed_out;
      if (!stop.wait(socket.native_handle(), POLLIN, read_deadline, finishing)) return 0;
      if (const std::size_t count = socket.read_some(buffers, error); count > 0) return count;
    } while (error == asio::error::would_block);
    return 0;
  }

  template <class Buffers>
  std::size_t write_some(const Buffers& buffers, error_code& error) {
    for (;;) {
      const std::size_t count = socket.write_some(buffers, error);
      if (error != asio::error::would_block) return count;
      error = asio::error::timed_out;
      if (!stop.wait(socket.native_handle(), POLLOUT, Clock::now() + patience, true)) return 0;
    }
  }

  tcp::socket socket;
  const Stop& stop;
  Clock::duration patience;
  Clock::time_point read_deadline{};
  bool finishing = false;
};

}  // namespace

Tls::Tls(Role role, const TlsFiles& files)
    : context(std::make_shared<Context>(role == Role::kServer ? Context::tls_server : Context::tls_client)) {
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  error_code error;
  const auto require = [&](const std::string& path) {
    if (error) throw InputError("cannot use " + printable(path) + " for TLS: " + error.message());
  };
  if (!files.certificate.empty()) {
    const std::string& key = files.key.empty() ? files.certificate : files.key;
    context->use_certificate_chain_file(files.certificate, error);
    require(files.certificate);
    context->use_private_key_file(key, Context::pem, error);
    require(key);
  }
  if (role == Role::kServer) return;
  context->set_verify_mode(asio::ssl::verify_peer);
  if (files.authority.empty()) {
    context->set_default_verify_paths();
  } else {
    context->load_verify_file(files.authority, error);
    require(files.authority);
  }
}

struct Socket::Stream {
  Stream(tcp::socket socket, const Stop& stop, Clock::duration patience)
      : plain{std::move(socket), stop, patience} {
    error_code gone;
    plain.socket.non_blocking(true, gone);
    plain.socket.set_option(tcp::no_delay(true), gone);
  }

  TimedSocket plain;
  std::optional<asio::ssl::stream<TimedSocket&>> secure;
};

Socket::Socket(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}
Socket::Socket(Socket&& other) noexcept = default;
Socket& Socket::operator=(Socket&& other) noexcept = default;
Socket::~Socket() = default;

Socket Socket::connect(const std::string& host, const std::string& port, const Tls* tls, const Stop& stop,
                       Clock::duration patience) {
  constexpr std::chrono::seconds kTimeToConnect{10};
  const std::string doing = "cannot connect to " + printable(host + ':' + port);
  error_code error;
  tcp::socket socket(idle_context());
  for (const auto& found : tcp::resolver(idle_context()).resolve(host, port, error)) {
    socket = tcp::socket(idle_context(), found.endpoint().protocol());
    socket.non_blocking(true);
    const int number = socket.native_handle();
    int code = ::connect(number, found.endpoint().data(), found.endpoint().size()) == 0 ? 0 : errno;
    if (code == EINPROGRESS) {
      code = ETIMEDOUT;
      socklen_t size = sizeof code;
      if (stop.wait(number, POLLOUT, Clock::now() + kTimeToConnect, false))
        getsockopt(number, SOL_SOCKET, SO_ERROR, &code, &size);
    }
    error.assign(code, boost::system::system_category());
    if (!error) break;
  }
  check(error, doing);
  auto stream = std::make_unique<Stream>(std::move(socket), stop, patience);
  if (tls != nullptr) {
    auto& secure = stream->secure.emplace(stream->plain, *tls->context);
    SSL_set_tlsext_host_name(secure.native_handle(), host.c_str());
    secure.set_verify_callback(asio::ssl::host_name_verification(host));
    stream->plain.read_deadline = Clock::now() + kTimeToConnect;
    secure.handshake(asio::ssl::stream_base::client, error);
    check(error, doing);
  }
  return Socket(std::move(stream));
}

std::optional<std::size_t> Socket::read(std::span<char> buffer, Clock::time_point deadline, bool finishing) {
  stream_->plain.read_deadline = deadline;
  stream_->plain.finishing = finishing;
  error_code error;
  const auto into = asio::buffer(buffer.data(), buffer.size());
  const std::size_t count =
      stream_->secure ? stream_->secure->read_some(into, error) : stream_->plain.read_some(into, error);
  if (error == asio::error::timed_out) return std::nullopt;
  if (error != asio::error::eof && error != asio::ssl::error::stream_truncated) check(error, "cannot read");
  return count;
}

void Socket::write(std::string_view bytes) {
  for (error_code error; !bytes.empty(); check(error, "cannot write")) {
    const auto from = asio::buffer(bytes.data(), bytes.size());
    bytes.remove_prefix(stream_->secure ? stream_->secure->write_some(from, error)
                                        : stream_->plain.write_some(from, error));
  }
}

bool is_loopback(const std::string& host) {
  error_code error;
  return same_ignoring_case(host, "localhost") ||
         (asio::ip::make_address(host, error).is_loopback() && !error);
}

}  // namespace deltamatch
