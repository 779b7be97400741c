#pragma once

#include "server/sessions/file_intake.hpp"
#include "server/sessions/rotated_files.hpp"

namespace deltamatch {

/// A file that another program appends to, and now and then renames, copies or empties.
class FollowedFile {
 public:
  FollowedFile(const FileSource& source, Path path);

  /// Until the server stops.
  void run();

 private:
  /// How far which file has been booked. A file is known by how it starts, which a copy or `gzip` keeps.
  struct Mark {
    std::uint64_t offset = 0;
    ino_t inode = 0;
    std::size_t start_size = 0;
    std::uint64_t start_hash = 0;
    /// When it had last been changed. A rotated file that is newer has not been read.
    std::int64_t time = 0;
  };

  void step();
  void book_new_rows();
  [[nodiscard]] bool is_still_named() const;
  /// Finishes the files that it was rotated into, or finds that the open one is the marked one.
  void catch_up();
  [[nodiscard]] const RotatedFile* marked_among(const std::vector<RotatedFile>& rotations) const;
  void finish(const RotatedFile& rotated, std::uint64_t booked);
  /// Such a copy may be half made, and its rows are still in the file.
  [[nodiscard]] bool is_copy_of_current(FileIntake& other) const;
  void drain_to_end(FileIntake& intake, const Path& path);
  void drain(FileIntake& intake);
  [[nodiscard]] SourcePosition position() const;
  [[nodiscard]] bool is_marked(FileIntake& intake) const;

  const FileSource& source_;
  const Path path_;
  const std::string key_;
  Mark mark_;
  std::optional<FileIntake> intake_;
  /// Whether the marked file was read to its end after a rotation.
  bool is_finished_ = false;
  /// Of the open file, or of its being the one with the name.
  Clock::time_point last_change_;
  std::string fault_;
};

}  // namespace deltamatch
