#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "config/tls_files.hpp"
#include "net/stop.hpp"

/// A client's TCP, plain or under TLS, for a thread that has the connection to itself. No call waits without
/// a limit.
namespace deltamatch {

class NetworkError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Tls {
 public:
  enum class Role : std::uint8_t { kServer, kClient };
  /// Throws an `InputError` for a file that cannot be used.
  Tls(Role role, const TlsFiles& files);

  struct Context;
  std::shared_ptr<Context> context;
};

class Socket {
 public:
  /// With `tls`, the other end must prove to be `host`. A write gives up after `patience` with no progress.
  static Socket connect(const std::string& host, const std::string& port, const Tls* tls, const Stop& stop,
                        Clock::duration patience);
  Socket(Socket&& other) noexcept;
  Socket& operator=(Socket&& other) noexcept;
  ~Socket();

  /// 0 at the end. Nothing at the deadline, or at a stop unless `finishing`.
  std::optional<std::size_t> read(std::span<char> buffer, Clock::time_point deadline, bool finishing);
  void write(std::string_view bytes);

 private:
  struct Stream;
  explicit Socket(std::unique_ptr<Stream> stream);
  std::unique_ptr<Stream> stream_;
};

/// Whether this is `localhost` or a loopback address. No name is looked up, since its owner could change it.
bool is_loopback(const std::string& host);

}  // namespace deltamatch
