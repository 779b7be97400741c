#pragma once

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <system_error>

#include "deltamatch/reading.hpp"
#include "values/text.hpp"

namespace deltamatch {

/// The text of a file, or if none is named, of an environment variable; trimmed. Secrets are never flags,
/// which other users can read.
inline std::string read_secret(const std::string& path, const std::string& variable) {
  if (path.empty()) {
    const char* value = std::getenv(variable.c_str());
    return std::string(trim(value != nullptr ? value : ""));
  }
  std::ifstream file(path);
  if (!file) throw InputError(printable(path) + ": " + std::generic_category().message(errno));
  std::ostringstream bytes;
  bytes << file.rdbuf();
  const std::string text = bytes.str();
  return std::string(trim(std::string_view(text).substr(text.starts_with("\uFEFF") ? 3 : 0)));
}

}  // namespace deltamatch
