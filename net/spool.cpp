#include "net/spool.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <system_error>

namespace deltamatch {
namespace {

constexpr std::string_view kDraftSuffix = ".draft";
constexpr std::size_t kBytesReadAtOnce = 64 << 10;
constexpr std::uintmax_t kLeastFree = std::uintmax_t{256} << 20;

std::size_t checked(ssize_t result) {
  if (result < 0)
    throw std::system_error(errno, std::generic_category(), "cannot hold a large reply on disk");
  return static_cast<std::size_t>(result);
}

}  // namespace

void Spool::write(std::string_view bytes) {
  if (held_.size() + bytes.size() <= most_held_) {
    held_ += bytes;
    return;
  }
  file(held_);
  held_.clear();
  bytes.size() > most_held_ ? file(bytes) : void(held_ = bytes);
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

std::string_view Spool::piece_at(std::uint64_t offset, std::string& scratch) const {
  if (offset >= filed_) return std::string_view(held_).substr(offset - filed_);
  scratch.resize(kBytesReadAtOnce);
  return {scratch.data(),
          checked(::pread(file_.number(), scratch.data(), scratch.size(), static_cast<off_t>(offset)))};
}

}  // namespace deltamatch
