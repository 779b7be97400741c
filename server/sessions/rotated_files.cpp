#include "server/sessions/rotated_files.hpp"

#include "values/digits.hpp"

namespace deltamatch {
namespace {

bool is_stamp(std::string_view text, std::ptrdiff_t fewest_digits) {
  return text.find_first_of("._-") == 0 &&
         text.find_first_not_of("0123456789._-:TZ") == std::string_view::npos &&
         std::ranges::count_if(text, is_digit) >= fewest_digits;
}

/// As `f.csv.1`, `f.csv.old`, `f.csv-20260302.gz` or `f-20260302.csv`, and not `f.csv.rejected` or `f-2.csv`.
bool is_rotation_of(const Path& followed, Path other) {
  if (other.extension() == ".gz" || other.extension() == ".zst") other.replace_extension();
  if (const std::string_view name = other.native(); name.starts_with(followed.native())) {
    const std::string_view added = name.substr(followed.native().size());
    return added.empty() || added == ".old" || added == ".bak" || is_stamp(added, 1);
  }
  constexpr std::ptrdiff_t kDateDigits = 8;
  const std::string stem = other.stem();
  const std::string own = followed.stem();
  return other.extension() == followed.extension() && stem.starts_with(own) &&
         is_stamp(std::string_view(stem).substr(own.size()), kDateDigits);
}

std::vector<RotatedFile> list_once(const Path& path, ino_t inode) {
  std::vector<RotatedFile> found;
  std::error_code missing;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::absolute(path).parent_path(), missing)) {
    const Path name = entry.path().filename();
    const auto status = status_of(entry.path());
    if (!status || name == path.filename()) continue;
    const bool has_rotated_name = is_rotation_of(path.filename(), name);
    if (has_rotated_name || name.string().starts_with(path.filename().string()) || status->st_ino == inode)
      found.push_back({Path(path).replace_filename(name), *status, has_rotated_name});
  }
  return found;
}

bool is_same_file(const RotatedFile& one, const RotatedFile& other) {
  return one.path == other.path && one.status.st_ino == other.status.st_ino;
}

}  // namespace

std::unique_ptr<FileIntake> RotatedFile::open(const FileSource& source, RowReader::Extent extent) const {
  auto intake = std::make_unique<FileIntake>(source, path, extent);
  if (intake->status().st_ino != status.st_ino) throw FileReplaced();
  return intake;
}

std::vector<RotatedFile> rotations_of(const Path& path, ino_t inode) {
  // A listing misses a file that is renamed while it is made.
  std::vector<RotatedFile> found = list_once(path, inode);
  for (std::vector<RotatedFile> before; !std::ranges::equal(before, found, is_same_file);)
    before = std::exchange(found, list_once(path, inode));
  std::ranges::sort(found, {}, [](const RotatedFile& rotated) { return modified_at(rotated.status); });
  return found;
}

}  // namespace deltamatch
