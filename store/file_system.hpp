#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

/// All that the store asks of the disk, so that tests can put one in its place that fails and loses power.
/// Every failure is a `StoreError` that names the file.
namespace deltamatch {

using Path = std::filesystem::path;

class File {
 public:
  virtual ~File() = default;
  virtual std::uint64_t size() = 0;
  /// Fewer bytes only at the end of the file.
  virtual std::string read(std::uint64_t offset, std::size_t size) = 0;
  virtual void write(std::uint64_t offset, std::string_view bytes) = 0;
  virtual void truncate(std::uint64_t size) = 0;
  virtual void sync() = 0;
};

class FileSystem {
 public:
  enum class Mode : std::uint8_t {
    kRead,
    kWrite,
    /// Makes the file, or empties it.
    kCreate
  };

  virtual ~FileSystem() = default;

  /// Null if there is no such file.
  virtual std::unique_ptr<File> open(const Path& path, Mode mode) = 0;
  /// Sorted names; none if there is no such folder.
  virtual std::vector<std::string> list(const Path& folder) = 0;
  /// These three last through a loss of power only once the folder is synced.
  virtual void make_folder(const Path& folder) = 0;
  virtual void rename(const Path& from, const Path& to) = 0;
  virtual void remove(const Path& path) = 0;
  virtual void sync_folder(const Path& folder) = 0;

  /// Held until the result is destroyed, or its process ends. Null if another holds it.
  virtual std::unique_ptr<File> lock(const Path& path) = 0;
  virtual bool is_locked(const Path& path) = 0;
};

/// `chosen`, or the real one if that is null.
FileSystem& file_system(FileSystem* chosen);

}  // namespace deltamatch
