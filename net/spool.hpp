#pragma once

#include <filesystem>
#include <stdexcept>

#include "deltamatch/output.hpp"
#include "system/descriptor.hpp"

namespace deltamatch {

/// A reply that is made at once and sent at the reader's pace. Past `most_held` it waits in a nameless file,
/// so a slow reader holds neither memory nor the tables that it was made from.
class Spool final : public Output {
 public:
  /// Readers must not take the last of the disk from the journal.
  struct NoRoom : std::runtime_error {
    NoRoom()
        : std::runtime_error(
              "the disk has under 256 MiB free for large replies: ask for fewer rows at once") {}
  };

  explicit Spool(const std::filesystem::path& folder, std::size_t most_held = 256 << 10)
      : folder_(folder), most_held_(most_held) {}

  void write(std::string_view bytes) override;
  [[nodiscard]] std::uint64_t size() const { return filed_ + held_.size(); }
  /// Some bytes from `offset` on, which may be put in `scratch`. Any number of readers can share it.
  std::string_view piece_at(std::uint64_t offset, std::string& scratch) const;

 private:
  void file(std::string_view bytes);

  const std::filesystem::path& folder_;
  const std::size_t most_held_;
  std::string held_;
  Descriptor file_;
  std::uint64_t filed_ = 0;
};

}  // namespace deltamatch
