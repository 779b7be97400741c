#pragma once

#include <absl/functional/function_ref.h>

#include <filesystem>

#include "system/output.hpp"

namespace deltamatch {

/// A reply that is made at once and sent at the reader's pace. Past 256 KiB it waits in a nameless file, so a
/// slow reader holds neither memory nor the tables that it was made from.
class Spool final : public Output {
 public:
  /// Readers must not take the last of the disk from the journal.
  struct NoRoom : std::runtime_error {
    NoRoom()
        : std::runtime_error(
              "the disk has under 256 MiB free for large replies: ask for fewer rows at once") {}
  };

  explicit Spool(const std::filesystem::path& folder) : folder_(folder) {}

  void write(std::string_view bytes) override;
  [[nodiscard]] std::uint64_t size() const { return filed_ + held_.size(); }
  /// Hands over all of it, a piece at a time, and starts again.
  void drain(absl::FunctionRef<void(std::string_view)> take);

 private:
  void file(std::string_view bytes);

  const std::filesystem::path& folder_;
  std::string held_;
  Descriptor file_;
  std::uint64_t filed_ = 0;
};

}  // namespace deltamatch
