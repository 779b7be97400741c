#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "deltamatch/output.hpp"
#include "system/descriptor.hpp"

/// A failure, such as a full disk, throws a `std::system_error` that names the place.
namespace deltamatch {

class StandardOutput final : public Output {
 public:
  void write(std::string_view bytes) override;
};

/// A file that appears whole, under its name, or not at all.
class WholeFile final : public Output {
 public:
  explicit WholeFile(std::filesystem::path path);
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile() override;

  void write(std::string_view bytes) override;
  /// Waits for the disk, which is when some file systems first say that they are full.
  void sync();
  void publish();
  /// Where it is until then.
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  Descriptor file_;
  off_t written_ = 0;
  off_t flushing_ = 0;
};

}  // namespace deltamatch
