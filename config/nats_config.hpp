#pragma once

#include <optional>
#include <string>

#include "config/tls_files.hpp"

namespace deltamatch {

constexpr unsigned kMostPartitions = 256;
/// The name of the source that is a worker's stream.
constexpr const char* kStreamSource = "nats";

/// The `[nats]` table. docs/cluster.md describes it.
struct NatsConfig {
  /// Servers, joined by commas.
  std::string url;
  std::string stream = "deltamatch";
  std::optional<unsigned> partition;
  std::string credentials_file;
  std::string user;
  /// The user's password, or with no user a token. If empty, it is `DELTAMATCH_NATS_SECRET`.
  std::string secret_file;
  TlsFiles tls;
};

inline bool is_nats_url(std::string_view url) {
  return url.starts_with("nats://") || url.starts_with("tls://");
}

}  // namespace deltamatch
