#include "net/spool.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <system_error>

#include "store/format/frames.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kMostHeld = std::size_t{1} << 18;
constexpr std::uintmax_t kLeastFree = std::uintmax_t{256} << 20;

std::size_t checked(ssize_t result) {
  if (result < 0)
    throw std::system_error(errno, std::generic_category(), "cannot hold a large reply on disk");
  return static_cast<std::size_t>(result);
}

}  // namespace

void Spool::write(std::string_view bytes) {
  if (held_.size() + bytes.size() <= kMostHeld) {
    held_ += bytes;
    return;
  }
  file(held_);
  held_.clear();
  bytes.size() > kMostHeld ? file(bytes) : void(held_ = bytes);
}

void Spool::file(std::string_view bytes) {
  if (file_.number() < 0) {
    // Named as a draft, which the store's writer removes if a crash leaves it.
    std::string path = (folder_ / "reply-XXXXXX").string().append(kDraftSuffix);
    file_ = Descriptor(mkostemps(path.data(), kDraftSuffix.size(), O_CLOEXEC));
    checked(file_.number());
    ::unlink(path.c_str());
  }
  if (std::filesystem::space(folder_).available < kLeastFree + bytes.size()) throw NoRoom();
  filed_ += bytes.size();
  while (!bytes.empty()) bytes.remove_prefix(checked(::write(file_.number(), bytes.data(), bytes.size())));
}

void Spool::drain(absl::FunctionRef<void(std::string_view)> take) {
  const Descriptor file = std::move(file_);
  std::string piece(filed_ > 0 ? kMostHeld : 0, '\0');
  for (std::uint64_t at = 0; at < filed_;) {
    const std::size_t count =
        checked(::pread(file.number(), piece.data(), piece.size(), static_cast<off_t>(at)));
    take({piece.data(), count});
    at += count;
  }
  if (!held_.empty()) take(held_);
  held_.clear();
  filed_ = 0;
}

}  // namespace deltamatch
