#pragma once

#include <sys/stat.h>

#include "feeds/descriptor.hpp"
#include "feeds/files/trade_file.hpp"
#include "feeds/live/live.hpp"

namespace deltamatch {

/// What the files of one source have in common.
struct FileSource {
  std::string name;
  Reading reading;
  Live& live;

  /// For a fault that is not one row's.
  void reject_file(const Path& path, std::string_view reason,
                   const std::optional<SourcePosition>& position = {}) const;
};

/// Nothing unless it is an ordinary file.
std::optional<struct stat> status_of(const Path& path);
std::int64_t modified_at(const struct stat& status);

/// One open file on its way into the store. Faults are `InputError`s.
class FileIntake final : ByteSource {
 public:
  /// The first `booked` bytes of its text are in the store. They are read again but not booked, since line
  /// numbers and derived ids depend on them.
  FileIntake(const FileSource& source, Path path, TradeFile::Extent extent, std::uint64_t booked);

  /// Books what is there now, each block with the position after it. A stop ends it early.
  void drain(absl::FunctionRef<SourcePosition(std::uint64_t offset)> position_at);
  void stop_growing();
  /// True if a row has held up those after it for too long. The next `drain` rejects it.
  bool gives_up_on_open_quote();

  /// The first bytes of its text, or fewer.
  [[nodiscard]] std::string start(std::size_t size);
  [[nodiscard]] struct stat status() const;
  [[nodiscard]] std::uint64_t booked() const { return booked_; }
  /// Whether it has lost some of what was read or booked.
  [[nodiscard]] bool has_shrunk() const;

 private:
  std::size_t read(std::span<char> buffer) override;

  const FileSource& source_;
  Path path_;
  TradeFile::Extent extent_;
  Descriptor descriptor_;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t booked_;
  bool ended_early_ = false;
  std::optional<std::uint64_t> relearned_at_;
  std::uint64_t held_at_ = 0;
  Clock::time_point held_since_ = Clock::now();
  std::optional<TradeFile> file_;
  Block block_;
};

}  // namespace deltamatch
