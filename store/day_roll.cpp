#include "store/day_roll.hpp"

namespace deltamatch {
namespace {

/// A day of format 1 seems to cover every time up to its horizon. One that still reaches past today would
/// slow tomorrow too, so it is read once for what it really covers.
void narrow_coverage(Stored& stored, Manifest& manifest, const Horizon& today) {
  for (std::size_t index = 0; index < manifest.days.size(); ++index) {
    Manifest::SealedDay& day = manifest.days[index];
    if (!day.coverage && !day.is_base() && (day.horizon.time > today.time || day.horizon.date > today.date))
      day.coverage = read_coverage(*stored.day_files[index]);
  }
}

}  // namespace

Manifest seal_day(Stored& stored, const Core& engine, std::vector<Commit> commits,
                  SourcePositions positions) {
  Manifest manifest = stored.manifest;
  const Seq after = manifest.sealed_version();
  const Day day(engine, after);
  narrow_coverage(stored, manifest, day.coverage.horizon());
  const Commit& roll = commits.back();
  Manifest::SealedDay& sealed = manifest.days.emplace_back(
      Manifest::SealedDay{Manifest::numbered("day", roll.version), after, roll.version, roll.time,
                          day.coverage.horizon(), day.earliest, 0, false, day.coverage});
  for (const Commit& commit : commits) {
    sealed.rejects += commit.rejects.size();
    if (commit.reconciling.empty()) continue;
    sealed.reconciles = true;
    sealed.horizon.include({.date = commit.statement_date});
  }
  manifest.columns.clear();
  for (std::size_t column = 0; column < engine.daily().attributes.size(); ++column)
    manifest.columns.push_back(engine.daily().attributes[column]);

  DayContents contents;
  contents.commits = std::move(commits);
  contents.positions = std::move(positions);
  FrameWriter file(stored.files, stored.folder / sealed.file, FileKind::kDay);
  contents.write_rows(day, file);
  contents.closing = SavedBooks::write(engine, file);
  contents.finish(file);
  JournalWriter::create(stored.files, stored.folder, manifest);
  return manifest;
}

void DayRoll::seal(FileSystem& files, const Path& folder) {
  ending = std::make_unique<Stored>(files, folder, false);
  ending->journal->require_whole();
  const std::span<const Commit> known = ending->journal->commits;
  if (known.size() < commits) throw Damaged(printable(ending->journal->file.path.string()) + " is cut short");
  Manifest manifest =
      seal_day(*ending, ending->load(version - 1)->core(),
               {known.begin(), known.begin() + static_cast<std::ptrdiff_t>(commits)}, positions);
  stored = std::make_unique<Stored>(files, folder, std::move(manifest));
  loaded = stored->load(version);
}

void DayRoll::take_effect() {
  FrameReader& old = ending->journal->file;
  old.size = old.file->size();
  FrameWriter next(stored->files, stored->folder / stored->manifest.journal_name(), FileKind::kJournal);
  next.add_frames(old, journal_size);
  next.publish();
  write_manifest(stored->files, stored->folder, stored->manifest);
  stored->journal.emplace(stored->files, stored->folder, stored->manifest, true);
}

}  // namespace deltamatch
