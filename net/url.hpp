#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace deltamatch {

using Query = std::multimap<std::string, std::string, std::less<>>;

/// Its parts are decoded. Any may be empty.
struct Url {
  std::string scheme;
  /// An IPv6 address is without its brackets.
  std::string host;
  std::string port;
  std::vector<std::string> path;
  Query query;

  /// Of a whole URL, or of a path and query alone.
  static std::optional<Url> parse(std::string_view text);
  /// Of `HOST:PORT`.
  static std::optional<Url> parse_authority(std::string_view text) { return parse("//" + std::string(text)); }

  [[nodiscard]] std::string authority() const;
  /// The path and query, encoded.
  [[nodiscard]] std::string target() const;
};

}  // namespace deltamatch
