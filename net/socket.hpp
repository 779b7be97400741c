#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "net/stop.hpp"

/// TCP, plain or under TLS, for a thread that has the connection to itself. No call waits without a limit.
namespace deltamatch {

class NetworkError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Paths of PEM files.
struct TlsFiles {
  std::string certificate{};
  std::string key{};
  /// Whom a client trusts; the system's authorities if empty.
  std::string authority{};
};

class Tls {
 public:
  enum class Role : std::uint8_t { kServer, kClient };
  /// Throws an `InputError` for a file that cannot be used.
  Tls(Role role, const TlsFiles& files);

 private:
  friend class Socket;
  struct Context;
  std::shared_ptr<Context> context_;
};

class Socket {
 public:
  /// With `tls`, the other end must prove to be `host`. A write gives up after `patience` with no progress.
  static Socket connect(const std::string& host, const std::string& port, const Tls* tls, const Stop& stop,
                        Clock::duration patience);
  Socket(Socket&& other) noexcept;
  Socket& operator=(Socket&& other) noexcept;
  ~Socket();

  void accept_tls(const Tls& tls, Clock::time_point deadline);

  /// 0 at the end. Nothing at the deadline, or at a stop unless `finishing`.
  std::optional<std::size_t> read(std::span<char> buffer, Clock::time_point deadline, bool finishing);
  void write(std::string_view bytes);
  /// Closing with input unread would reset the connection, and the peer could lose what was written to it.
  void close_gently();

  [[nodiscard]] const std::string& peer() const;

 private:
  friend class Listener;
  struct Stream;
  explicit Socket(std::unique_ptr<Stream> stream);
  std::unique_ptr<Stream> stream_;
};

class Listener {
 public:
  /// Throws an `InputError`. Port 0 is any that is free.
  Listener(const std::string& host, const std::string& port);
  ~Listener();

  /// Nothing at a stop, from when connections are refused.
  std::optional<Socket> accept(const Stop& stop, Clock::duration patience);
  [[nodiscard]] std::string address() const;

 private:
  struct Acceptor;
  std::unique_ptr<Acceptor> acceptor_;
};

/// Whether this is `localhost` or a loopback address. No name is looked up, since its owner could change it.
bool is_loopback(const std::string& host);

}  // namespace deltamatch
