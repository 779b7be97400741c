#include "tests/support/scratch.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace deltamatch::test {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "deltamatch-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(std::string_view name, std::string_view bytes) {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string Scratch::read(std::string_view name) const {
  return read_file(path(name));
}

Scratch::Result Scratch::shell(const std::string& line) const {
  const std::string script =
      "cd '" + path() + "' && PATH='" DELTAMATCH_BIN "':$PATH && (" + line + ") >.out 2>.err";
  const int status = std::system(script.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err")};
}

}  // namespace deltamatch::test
