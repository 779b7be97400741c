#include "deltamatch/reading.hpp"
#include "store/folder.hpp"
#include "store/kept_prices.hpp"
#include "store/stored.hpp"
#include "system/random_id.hpp"

namespace deltamatch {
namespace {

void copy_synced(FileSystem& files, const Path& from, const Path& to) {
  if (!is_directory(from)) {
    copy(from, to);
    return files.open(to, FileSystem::Mode::kRead)->sync();
  }
  create_directory(to);
  for (const auto& entry : std::filesystem::directory_iterator(from)) {
    if (entry.path().extension() != ".part") copy_synced(files, entry.path(), to / entry.path().filename());
  }
  files.sync_folder(to);
}

}  // namespace

void restore(const Path& folder, Seq version, const Path& to, FileSystem* files) {
  Stored stored(file_system(files), folder, false);
  const std::size_t days = stored.days_before(stored.resolve({.version = version}));
  const auto lock = claim_new_folder(stored.files, to);

  Manifest manifest = stored.manifest;
  manifest.id = random_id();
  manifest.partition.clear();
  manifest.days.resize(days);
  for (std::size_t day = 0; day < days; ++day) {
    FrameWriter copy(stored.files, to / manifest.days[day].file, FileKind::kDay);
    copy.add_frames(stored.day_files[day]->file, kHeaderSize);
    copy.publish();
  }

  stored.copy_batches(days, version, to / manifest.journal_name());
  for (const std::string_view name : {kKeptMarks, kKeptRates, kKeptProfiles}) {
    if (exists(folder / name)) copy_synced(stored.files, folder / name, to / name);
  }
  // Last, so that a restore that was interrupted is not taken for a store.
  write_manifest(stored.files, to, manifest);
}

Seq link_copy(const Path& folder, const Path& to) {
  Stored stored(file_system(nullptr), folder, false);
  const Seq version = stored.resolve({});
  Manifest manifest = stored.manifest;
  manifest.partition.clear();
  for (const Manifest::SealedDay& day : manifest.days)
    std::filesystem::create_symlink(std::filesystem::absolute(folder / day.file), to / day.file);
  stored.copy_batches(manifest.days.size(), version, to / manifest.journal_name());
  write_manifest(stored.files, to, manifest);
  return version;
}

}  // namespace deltamatch
