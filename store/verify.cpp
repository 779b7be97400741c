#include <fmt/format.h>

#include "store/kept_prices.hpp"
#include "store/published_log.hpp"
#include "store/stored.hpp"

namespace deltamatch {
namespace {

bool same_books(const Engine& left, const Engine& right) {
  return left.unmatched() == right.unmatched() && left.positions() == right.positions() &&
         left.pending() == right.pending();
}

/// The store is whole without these, so damage to one is only a warning.
void check_dispensable_files(Stored& stored) {
  const bool has_writer = stored.files.is_locked(stored.folder / kLockName);
  for (const std::string& name : stored.files.list(stored.folder)) {
    try {
      if (name == kHeadName) check_head(stored.files, stored.folder);
      if (name.starts_with(kChangesKind)) {
        check_published(
            stored.files, stored.folder / name,
            has_writer && name >= Manifest::numbered(kChangesKind, stored.manifest.sealed_version()));
      }
    } catch (const Damaged& error) {
      stored.notices.push_back(std::string(error.what()) +
                               "; no row is lost: delete it while no writer is running");
    }
  }
}

}  // namespace

Verified verify(const Path& folder, FileSystem* files) {
  Stored stored(file_system(files), folder, false);
  Verified verified{stored.resolve({}), 0, {}};
  for (std::size_t index = 0; index < stored.day_files.size(); ++index) {
    const Manifest::SealedDay& day = stored.manifest.days[index];
    DayFile& file = *stored.day_files[index];
    file.file.check();
    file.contents();
    verified.sealed_days += static_cast<std::size_t>(!day.is_base());
    if (day.last <= stored.manifest.oldest_version) continue;
    if (!same_books(stored.load(day.last, true)->engine, stored.load(day.last)->engine)) {
      throw StoreError(
          fmt::format("{} has books that are not what its rows give", printable(file.file.path.string())));
    }
  }
  const auto quick = stored.load_books();
  if (quick->from_checkpoint && !same_books(quick->engine, stored.load(verified.version)->engine)) {
    throw StoreError(fmt::format("{} is not what the journal gives: remove it",
                                 printable((folder / kCheckpointName).string())));
  }
  for (const std::string_view name : {kKeptMarks, kKeptRates}) read_kept_prices(folder / name);
  check_dispensable_files(stored);
  verified.notices = stored.notices;
  return verified;
}

}  // namespace deltamatch
