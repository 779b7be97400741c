#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "config/session_settings.hpp"
#include "config/tls_files.hpp"
#include "deltamatch/reading.hpp"

/// The settings of `serve`. docs/server.md describes them.
namespace deltamatch {

struct FixFeedConfig {
  std::string name;
  std::string host;
  std::string port;
  std::optional<TlsFiles> tls;
  std::chrono::seconds reconnect{5};
  /// Its password is in the file or the variable, which only `serve` reads.
  SessionSettings session;
  std::string password_file;
  std::string password_variable;
  ReadOptions input;
};

struct FileFeedConfig {
  std::string name;
  std::string path;
  ReadOptions input;
};

struct ServeConfig {
  std::string store = "deltamatch-data";
  std::string listen = "127.0.0.1:7400";
  std::string tokens;
  TlsFiles tls;
  /// Since midnight in `roll_timezone`; nothing for never.
  std::optional<std::chrono::seconds> roll_at = std::chrono::seconds(0);
  std::string roll_timezone;
  std::size_t most_connections = 4096;
  std::chrono::seconds idle{60};
  /// A rules file, and how statements are read.
  std::string rules;
  ReadOptions statements;
  std::vector<FixFeedConfig> sessions;
  std::vector<FileFeedConfig> followed;
};

}  // namespace deltamatch
