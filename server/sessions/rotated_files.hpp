#pragma once

#include "server/sessions/file_intake.hpp"

namespace deltamatch {

/// A file that a followed one may have been rotated into.
struct RotatedFile {
  Path path;
  struct stat status;
  /// Whether its name is one that rotation gives. Any other counts only if it starts as the followed file
  /// did.
  bool has_rotated_name;

  /// Throws `FileReplaced` if the name is now another file's.
  [[nodiscard]] std::unique_ptr<FileIntake> open(const FileSource& source,
                                                 RowReader::Extent extent = RowReader::Extent::kWhole) const;
};

/// The files beside `path` whose names are rotated ones or start with its own, or that have this inode;
/// oldest first.
std::vector<RotatedFile> rotations_of(const Path& path, ino_t inode);

}  // namespace deltamatch
