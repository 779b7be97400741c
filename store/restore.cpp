#include "store/folder.hpp"
#include "store/stored.hpp"

namespace deltamatch {
namespace {

/// Frame by frame, so that damage is found and not copied.
void copy_day(FrameReader& from, FileSystem& files, const Path& to) {
  FrameWriter copy(files, to, FileKind::kDay);
  for (std::uint64_t offset = kHeaderSize; offset < from.size;) {
    const std::string payload = from.read(offset);
    copy.add(payload);
    offset += payload.size() + kFrameOverhead;
  }
  copy.publish();
}

}  // namespace

void restore(const Path& folder, Seq version, const Path& to, FileSystem* files) {
  Stored stored(file_system(files), folder, false);
  const std::size_t days = stored.days_before(stored.resolve({.version = version}));
  const auto lock = claim_new_folder(stored.files, to);

  Manifest manifest = stored.manifest;
  manifest.id = Manifest::new_id();
  manifest.partition.clear();
  manifest.days.resize(days);
  for (std::size_t day = 0; day < days; ++day)
    copy_day(stored.day_files[day]->file, stored.files, to / manifest.days[day].file);

  stored.copy_batches(days, version, to / manifest.journal_name());
  // Last, so that a restore that was interrupted is not taken for a store.
  write_manifest(stored.files, to, manifest);
}

}  // namespace deltamatch
