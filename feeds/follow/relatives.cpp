#include "feeds/follow/relatives.hpp"

namespace deltamatch {
namespace {

std::vector<Relative> list_once(const Path& path, ino_t inode) {
  std::vector<Relative> found;
  std::error_code missing;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::absolute(path).parent_path(), missing)) {
    const Path name = entry.path().filename();
    const auto status = status_of(entry.path());
    if (!status || name == path.filename()) continue;
    if (name.string().starts_with(path.filename().string()) || status->st_ino == inode)
      found.push_back({Path(path).replace_filename(name), *status});
  }
  return found;
}

bool is_same_file(const Relative& one, const Relative& other) {
  return one.path == other.path && one.status.st_ino == other.status.st_ino;
}

}  // namespace

std::unique_ptr<FileIntake> Relative::open(const FileSource& source) const {
  auto intake = std::make_unique<FileIntake>(source, path, TradeFile::Extent::kWhole);
  if (intake->status().st_ino != status.st_ino) throw FileReplaced();
  return intake;
}

std::vector<Relative> relatives_of(const Path& path, ino_t inode) {
  // A listing misses a file that is renamed while it is made.
  std::vector<Relative> found = list_once(path, inode);
  for (std::vector<Relative> before; !std::ranges::equal(before, found, is_same_file);)
    before = std::exchange(found, list_once(path, inode));
  std::ranges::sort(found, {}, [](const Relative& relative) { return modified_at(relative.status); });
  return found;
}

}  // namespace deltamatch
