#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace deltamatch::test {

/// A temporary folder that goes with its owner.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(std::string_view name = "") const { return folder_ / name; }
  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view bytes);
  [[nodiscard]] std::string read(std::string_view name) const;

  struct Result {
    int exit;
    std::string out;
    std::string err;
  };
  /// Runs a shell line in the folder, with the built `deltamatch` on the path.
  [[nodiscard]] Result shell(const std::string& line) const;

 private:
  std::filesystem::path folder_;
};

std::string read_file(const std::filesystem::path& path);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace deltamatch::test
