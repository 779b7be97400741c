#include "system/checked_text.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "values/text.hpp"

namespace deltamatch {
namespace {

std::string checksum_line(std::string_view text) {
  return fmt::format("# checksum {:016x}\n", hash_text(text));
}

}  // namespace

std::string with_checksum(std::string text) {
  return text += checksum_line(text);
}

std::optional<std::string> read_checked(const std::filesystem::path& path) {
  std::ostringstream whole;
  whole << std::ifstream(path, std::ios::binary).rdbuf();
  std::string text = std::move(whole).str();
  const std::size_t size = text.size() - std::min(text.size(), checksum_line({}).size());
  if (std::string_view(text).substr(size) != checksum_line({text.data(), size})) return std::nullopt;
  text.resize(size);
  return text;
}

}  // namespace deltamatch
