#pragma once

#include <string>

namespace deltamatch {

/// Paths of PEM files.
struct TlsFiles {
  std::string certificate{};
  std::string key{};
  /// Whom a client trusts; the system's authorities if empty.
  std::string authority{};
};

}  // namespace deltamatch
