#include "store/file_system.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "deltamatch/store.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

[[noreturn]] void fail(const char* action, const Path& path,
                       std::error_code error = {errno, std::generic_category()}) {
  throw StoreError(std::string("cannot ") + action + ' ' + printable(path.string()) + ": " + error.message());
}

class PosixFile final : public File {
 public:
  PosixFile(int descriptor, Path path, bool only_reads)
      : descriptor_(descriptor), path_(std::move(path)), only_reads_(only_reads) {}
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override { ::close(descriptor_); }

  static std::unique_ptr<PosixFile> open(const Path& path, int flags) {
    const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
    if (descriptor >= 0) return std::make_unique<PosixFile>(descriptor, path, flags == O_RDONLY);
    if (errno != ENOENT || (flags & (O_CREAT | O_DIRECTORY)) != 0) fail("open", path);
    return nullptr;
  }

  std::uint64_t size() override {
    struct stat status {};
    if (::fstat(descriptor_, &status) != 0) fail("read", path_);
    return static_cast<std::uint64_t>(status.st_size);
  }

  std::string read(std::uint64_t offset, std::size_t size) override {
    std::string bytes(size, '\0');
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count =
          ::pread(descriptor_, bytes.data() + done, size - done, static_cast<off_t>(offset + done));
      if (count < 0 && errno != EINTR) fail("read", path_);
      if (count == 0) bytes.resize(done);
      if (count > 0) done += static_cast<std::size_t>(count);
    }
    return bytes;
  }

  void write(std::uint64_t offset, std::string_view bytes) override {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count =
          ::pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
      if (count < 0 && errno != EINTR) fail("write", path_);
      if (count > 0) done += static_cast<std::size_t>(count);
    }
  }

  void truncate(std::uint64_t size) override {
    if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail("truncate", path_);
  }

  void sync() override {
    if (::fdatasync(descriptor_) == 0) return;
    // A reader may be on read-only media. A writer hears this when the kernel has given up on the disk.
    if (!only_reads_ || (errno != EROFS && errno != EINVAL)) fail("sync", path_);
  }

  /// Unlike `flock`, these locks can be asked about without being taken.
  bool lock_is_free(int command) {
    struct flock range {};
    range.l_type = F_WRLCK;
    if (::fcntl(descriptor_, command, &range) == 0) return command == F_OFD_SETLK || range.l_type == F_UNLCK;
    if (errno != EAGAIN && errno != EACCES) fail("lock", path_);
    return false;
  }

 private:
  int descriptor_;
  Path path_;
  bool only_reads_;
};

class PosixFileSystem final : public FileSystem {
 public:
  std::unique_ptr<File> open(const Path& path, Mode mode) override {
    if (mode == Mode::kRead) return PosixFile::open(path, O_RDONLY);
    return PosixFile::open(path, mode == Mode::kWrite ? O_RDWR : O_RDWR | O_CREAT | O_TRUNC);
  }

  std::vector<std::string> list(const Path& folder) override {
    std::vector<std::string> names;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error))
      names.push_back(entry.path().filename());
    if (error && error != std::errc::no_such_file_or_directory) fail("list", folder, error);
    std::ranges::sort(names);
    return names;
  }

  void make_folder(const Path& folder) override {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) fail("make", folder, error);
  }

  void rename(const Path& from, const Path& to) override {
    if (::rename(from.c_str(), to.c_str()) != 0) fail("rename", from);
  }

  void remove(const Path& path) override {
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail("remove", path);
  }

  void sync_folder(const Path& folder) override { PosixFile::open(folder, O_RDONLY | O_DIRECTORY)->sync(); }

  std::unique_ptr<File> lock(const Path& path) override {
    auto file = PosixFile::open(path, O_RDWR | O_CREAT);
    return file->lock_is_free(F_OFD_SETLK) ? std::move(file) : nullptr;
  }

  bool is_locked(const Path& path) override {
    const auto file = PosixFile::open(path, O_RDONLY);
    return file && !file->lock_is_free(F_OFD_GETLK);
  }
};

}  // namespace

FileSystem& file_system(FileSystem* chosen) {
  static PosixFileSystem real;
  return chosen != nullptr ? *chosen : real;
}

}  // namespace deltamatch
