#pragma once

#include <absl/functional/function_ref.h>
#include <sys/stat.h>

#include "server/state/server_state.hpp"
#include "system/descriptor.hpp"
#include "values/text.hpp"

namespace deltamatch {

using Path = std::filesystem::path;

/// What the files of one source have in common.
struct FileSource {
  std::string name;
  Reading reading;
  Live& live;
  /// Set if its files are a counterparty's statements.
  std::optional<StatementTerms> statements{};

  /// For a fault that is not one row's.
  void reject_file(const Path& path, std::string_view reason,
                   const std::optional<SourcePosition>& position = {}) const;
};

/// How much of its start tells one file from another.
inline constexpr std::size_t kStartBytes = 16 << 10;

/// Nothing unless it is an ordinary file.
std::optional<struct stat> status_of(const Path& path);
std::int64_t modified_at(const struct stat& status);

/// A file is no longer what it was when it was looked at. Nothing that was read since has been booked.
struct FileReplaced : std::exception {};

/// One open file on its way into the store, as it was when last looked at. Faults are `InputError`s, and
/// whatever reads it may throw `FileReplaced`.
class FileIntake final : ByteSource {
 public:
  FileIntake(const FileSource& source, Path path, RowReader::Extent extent);

  /// The first `booked` bytes of its text are in the store. They are read again but not booked, since line
  /// numbers and derived ids depend on them.
  void go_on_from(std::uint64_t booked) { booked_ = booked; }
  /// Takes in what has been appended. False if it has not changed.
  bool look_again();

  /// Books what is there now, each run of rows with the position after it. A stop ends it early.
  void drain(absl::FunctionRef<SourcePosition(std::uint64_t offset)> position_at);
  /// Books all of it, as its source's statement.
  void take_as_statement();
  void stop_growing();
  /// True if a row has held up those after it for too long. The next `drain` rejects it.
  bool gives_up_on_open_quote();

  /// The first bytes of its text, or fewer.
  [[nodiscard]] std::string start(std::size_t size);
  /// Of all its bytes. It must come before `drain`.
  [[nodiscard]] std::uint64_t content_hash();
  [[nodiscard]] const struct stat& status() const { return seen_; }
  [[nodiscard]] std::uint64_t booked() const { return booked_; }
  /// Whether the last `drain` found it shorter than what is booked.
  [[nodiscard]] bool ended_early() const { return ended_early_; }

 private:
  std::size_t read(std::span<char> buffer) override;
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const;
  [[nodiscard]] std::string head_now(off_t size) const;
  [[nodiscard]] struct stat status_now() const;
  [[nodiscard]] bool has_changed() const;

  const FileSource& source_;
  Path path_;
  RowReader::Extent extent_;
  Descriptor descriptor_;
  struct stat seen_ {};
  /// Its first bytes, by which a file that was emptied and filled again is told from one that grew.
  std::string head_;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t booked_ = 0;
  bool ended_early_ = false;
  std::optional<std::uint64_t> relearned_at_;
  std::uint64_t held_at_ = 0;
  Clock::time_point held_since_ = Clock::now();
  std::optional<RowReader> file_;
  Rows rows_;
};

}  // namespace deltamatch
