#include "system/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "values/text.hpp"

namespace deltamatch {
namespace {

[[noreturn]] void fail(const std::string& place) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + printable(place));
}

void write_all(int file, std::string_view bytes, const std::string& place) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail(place);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

}  // namespace

void StandardOutput::write(std::string_view bytes) {
  write_all(STDOUT_FILENO, bytes, "standard output");
}

WholeFile::WholeFile(std::filesystem::path path)
    : path_(std::move(path)),
      draft_(path_.parent_path() /
             fmt::format(".{}.{:08x}.part", path_.filename().string(), std::random_device()())),
      file_(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (file_.number() < 0) fail(path_);
}

WholeFile::~WholeFile() {
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void WholeFile::write(std::string_view bytes) {
  write_all(file_.number(), bytes, path_);
  written_ += std::ssize(bytes);
  // Starting the disk early leaves `sync` little to wait for. It is only a hint: `sync` reports any fault.
  constexpr off_t kFlushBytes = off_t{8} << 20;
  if (written_ - flushing_ < kFlushBytes) return;
  ::sync_file_range(file_.number(), flushing_, written_ - flushing_, SYNC_FILE_RANGE_WRITE);
  flushing_ = written_;
}

void WholeFile::sync() {
  if (::fdatasync(file_.number()) != 0) fail(path_);
}

void WholeFile::publish() {
  if (::rename(draft_.c_str(), path_.c_str()) != 0) fail(path_);
  draft_.clear();
}

}  // namespace deltamatch
