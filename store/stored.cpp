#include "store/stored.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "store/format/checkpoint.hpp"

namespace deltamatch {
namespace {

/// The history of an engine that started from a checkpoint: any need of it ends that attempt.
class RowsNotLoaded final : public History {
 public:
  struct Needed : std::exception {};
  /// How far a trade date may be ahead of its time, over a weekend.
  static constexpr std::int64_t kDaysAhead = 4;

  explicit RowsNotLoaded(std::int64_t latest_time)
      : coverage_(Coverage::up_to(
            {latest_time,
             day_number(std::chrono::floor<std::chrono::days>(time_from(latest_time))) + kDaysAhead})) {}

  [[nodiscard]] std::size_t days() const override { return 1; }
  [[nodiscard]] const Coverage& coverage(std::size_t /*day*/) const override { return coverage_; }
  [[nodiscard]] Horizon floor() const override { return {}; }
  bool may_name(std::size_t /*day*/, std::string_view /*name*/) override { throw Needed(); }
  void named(std::size_t /*day*/, std::string_view /*name*/, Rows /*take*/) override { throw Needed(); }
  void held(std::size_t /*day*/, const BookKey& /*holding*/, Rows /*take*/) override { throw Needed(); }
  void all(std::size_t /*day*/, Rows /*take*/) override { throw Needed(); }
  void book_before(const BookKey& /*key*/, Place /*place*/, SavedBooks::Take /*take*/) override {
    throw Needed();
  }

 private:
  Coverage coverage_;
};

std::string time_text(std::int64_t time) {
  return to_string(time_from(time));
}

}  // namespace

void require_kept(Seq version, Seq oldest, Seq latest) {
  if (version > latest)
    throw NoSuchVersion(fmt::format("there is no version {} yet: the latest is {}", version, latest));
  if (version < oldest)
    throw Forgotten(fmt::format("version {} was vacuumed: the oldest kept is {}", version, oldest), oldest);
}

Stored::Stored(FileSystem& file_system, Path store_folder, bool is_writer)
    : files(file_system), folder(std::move(store_folder)) {
  const auto current = [&] {
    auto found = read_manifest(files, folder);
    if (!found) throw StoreError(printable(folder.string()) + " is not a store: it has no manifest");
    return std::move(*found);
  };
  for (manifest = current();;) {
    try {
      open_files(is_writer);
      break;
    } catch (const StoreError&) {
      // A roll or a vacuum may have removed a file just after the manifest was read.
      const Manifest before = std::exchange(manifest, current());
      if (before.sealed_version() == manifest.sealed_version() &&
          before.oldest_version == manifest.oldest_version && before.floor.time == manifest.floor.time) {
        throw;
      }
    }
  }
  for (const auto& [account, method] : manifest.settings.account_methods) {
    if (is_writer && !manifest.settings.has_method_patterns && is_pattern(account) &&
        !account.starts_with("**")) {
      notices.push_back("this store is older than patterns in [methods], so " + in_quotes(account) +
                        " is only an account's name: load the rows into a new store to have it as a pattern");
    }
  }
  if (!journal->notice.empty()) notices.push_back(journal->notice);
}

Stored::Stored(FileSystem& file_system, Path store_folder, Manifest next)
    : files(file_system), folder(std::move(store_folder)), manifest(std::move(next)) {
  open_files(true);
}

void Stored::open_files(bool is_writer) {
  day_files.clear();
  for (const Manifest::SealedDay& day : manifest.days)
    day_files.push_back(std::make_unique<DayFile>(files, folder / day.file));
  journal.emplace(files, folder, manifest, is_writer);
}

Seq Stored::resolve(const When& when) {
  if (when.version && when.as_of) throw StoreError("give a version or a commit time, not both");
  if (when.until && when.until->time_since_epoch().count() < manifest.floor.time) {
    throw Forgotten(fmt::format("{} is before what the store keeps: rows up to {} were vacuumed",
                                to_string(*when.until), time_text(manifest.floor.time)),
                    manifest.oldest_version);
  }
  std::optional<Seq> version = when.version;
  if (when.as_of) {
    const std::int64_t time = when.as_of->time_since_epoch().count();
    const auto day = std::ranges::find_if(manifest.days, [&](const Manifest::SealedDay& one) {
      return one.sealed_at > time && (one.is_base() || one.after >= manifest.oldest_version);
    });
    if (day != manifest.days.end() && day->is_base()) {
      throw Forgotten(fmt::format("{} was vacuumed: the oldest commit time kept is {}",
                                  to_string(*when.as_of), time_text(day->sealed_at)),
                      manifest.oldest_version);
    }
    const bool today = day == manifest.days.end();
    version = today ? manifest.sealed_version() : day->after;
    for (const Commit& commit :
         today ? journal->commits
               : day_files[static_cast<std::size_t>(day - manifest.days.begin())]->contents().commits) {
      if (commit.time <= time) version = commit.version;
    }
  }
  if (!when.version || *when.version > journal->version) journal->require_whole();
  if (version) require_kept(*version, manifest.oldest_version, journal->version);
  return version.value_or(journal->version);
}

std::size_t Stored::days_before(Seq version) const {
  return static_cast<std::size_t>(
      std::ranges::count_if(manifest.days, [&](const auto& day) { return day.last <= version; }));
}

void Stored::read_batches(std::size_t days, Seq version, TakeBatch take, Seq after) {
  Seq reached = std::max(after, days == 0 ? 0 : manifest.days[days - 1].last);
  const auto take_up_to_version = [&](const Commit& commit, std::span<const SavedRow> rows) {
    if (std::exchange(reached, commit.version) >= version && commit.version > version) return;
    if (commit.version <= version) return take(commit, rows);
    // A position and a reject belong to their whole batch. A statement's rows are cut by their reader.
    const auto past =
        std::ranges::find_if(rows, [&](const SavedRow& row) { return row.version() > version; });
    take({version,
          commit.time,
          commit.new_columns,
          {},
          {},
          commit.reconciling,
          commit.statement_date,
          commit.author},
         {rows.begin(), past});
  };
  if (days == manifest.days.size()) {
    return journal->read(after == 0 ? kHeaderSize : journal->offset_after(after), version,
                         [&](const Commit& commit, std::span<const SavedRow> rows) {
                           unbookable.leave_out(commit, rows, take_up_to_version);
                         });
  }
  if (version > manifest.days[days].after)
    DayBatches(*day_files[days], manifest.days[days]).read(version, take_up_to_version);
}

void Stored::read_days(std::size_t first, std::size_t end, const Executor& executor, TakeBatch take) {
  std::unique_ptr<DayBatches> ready;
  for (std::size_t day = first; day < end || ready; ++day) {
    std::unique_ptr<DayBatches> taken = std::exchange(ready, nullptr);
    const auto step = [&](std::size_t task) {
      if (task == 0 && taken) std::exchange(taken, nullptr)->read(manifest.days[day - 1].last, take);
      if (task == 1 && day < end) ready = std::make_unique<DayBatches>(*day_files[day], manifest.days[day]);
    };
    executor ? executor(2, step) : (step(0), step(1));
  }
}

void Stored::copy_batches(std::size_t days, Seq version, const Path& to) {
  FrameWriter file(files, to, FileKind::kJournal);
  JournalFrame frame;
  const auto end_frame = [&] {
    if (!frame.bytes().empty()) file.add(frame.bytes());
    frame.clear();
  };
  read_batches(days, version, [&](const Commit& commit, std::span<const SavedRow> rows) {
    for (const SavedRow& row : rows) frame.add(row);
    frame.end_batch(commit);
    if (frame.is_full()) end_frame();
  });
  end_frame();
  file.publish();
}

SourcePositions Stored::positions() {
  SourcePositions positions = day_files.empty() ? SourcePositions() : day_files.back()->contents().positions;
  for (const Commit& commit : journal->commits) {
    for (const auto& [source, position] : commit.positions) move_position(positions, source, position);
  }
  return positions;
}

std::vector<KeptReject> Stored::rejects(Seq version) {
  std::vector<KeptReject> found;
  const auto add = [&](const std::vector<Commit>& commits) {
    for (const Commit& commit : commits) {
      if (commit.version > version) return;
      for (const Reject& reject : commit.rejects) found.push_back({commit.version, commit.time, reject});
    }
  };
  for (std::size_t day = 0; day < manifest.days.size(); ++day) {
    if (manifest.days[day].rejects > 0 && manifest.days[day].after >= manifest.oldest_version)
      add(day_files[day]->contents().commits);
  }
  add(journal->commits);
  if (journal->file.format == 1) find_unbookable();
  for (const auto& [seq, row] : unbookable.rows()) {
    const Commit& commit = *std::ranges::lower_bound(journal->commits, row.version, {}, &Commit::version);
    if (commit.version <= version) found.push_back({commit.version, commit.time, row.reject});
  }
  return found;
}

/// Every version has the latest columns, and reads those that came after it as empty.
void Stored::add_columns(Loaded& loaded) {
  for (; loaded.commits_seen < journal->commits.size(); ++loaded.commits_seen) {
    for (const std::string& column : journal->commits[loaded.commits_seen].new_columns)
      loaded.core().playback.add_column(column);
  }
}

std::unique_ptr<Loaded> Stored::start(Seq version, std::unique_ptr<History> history) {
  auto loaded = std::make_unique<Loaded>(Loaded{std::move(history), Engine(manifest.settings)});
  Core& core = loaded->core();
  core.playback.start_after(version, *loaded->history);
  core.policy().strict = manifest.strict;
  for (const std::string& column : manifest.columns) core.playback.add_column(column);
  add_columns(*loaded);
  return loaded;
}

std::unique_ptr<Loaded> Stored::load(Seq version, bool from_batches) {
  return load_from(days_before(from_batches ? version - 1 : version), version);
}

std::unique_ptr<Loaded> Stored::load_from(std::size_t days, Seq version, const Executor& executor) {
  if (auto loaded = try_load(days, version, executor)) return loaded;
  find_unbookable();
  if (auto loaded = try_load(days, version, executor)) return loaded;
  throw StoreError(
      fmt::format("version {} has a price or an amount of 10^20 or more, which a later row mended: ask for "
                  "another version",
                  version));
}

void Stored::find_unbookable() {
  if (std::exchange(has_sought_unbookable_, true)) return;
  unbookable.find(*journal, manifest.sealed_version(),
                  [&](Seq version) { return try_load(days_before(version), version) != nullptr; });
  for (const auto& [seq, row] : unbookable.rows()) notices.push_back("rejected: " + to_string(row.reject));
}

std::unique_ptr<Loaded> Stored::try_load(std::size_t days, Seq version, const Executor& executor) try {
  const Seq opening = days == 0 ? 0 : manifest.days[days - 1].last;
  auto loaded = start(opening, std::make_unique<SealedDays>(manifest, day_files, days));
  loaded->days = days;
  Core& core = loaded->core();
  if (days > 0) day_files[days - 1]->contents().closing.restore(day_files[days - 1]->file, core);
  // A row takes over 8 bytes of a journal, and a version may be no row at all.
  core.expect(days < manifest.days.size() ? version - opening
                                          : std::min(version - opening, journal->end / 8));
  const auto play = [&](const Commit& commit, std::span<const SavedRow> rows) {
    core.playback.play(rows, commit.version);
  };
  const std::size_t whole_days = days_before(version);
  read_days(days, whole_days, executor, play);
  if (whole_days == days || manifest.days[whole_days - 1].last < version)
    read_batches(whole_days, version, play);
  core.match(executor);
  return loaded;
} catch (const std::overflow_error&) {
  return nullptr;
} catch (const std::invalid_argument& error) {
  throw Damaged(fmt::format("{} is damaged: {}", printable(folder.string()), error.what()));
}

bool Stored::advance(Loaded& loaded, Seq version) {
  Core& core = loaded.core();
  const Seq after = core.version();
  add_columns(loaded);
  if (version == after) return true;
  if (version < after || days_before(version - 1) != loaded.days) return false;
  try {
    const auto play_what_is_new = [&](const Commit& commit, std::span<const SavedRow> rows) {
      const auto first =
          std::ranges::find_if(rows, [&](const SavedRow& row) { return row.version() > after; });
      if (commit.version > after) core.playback.play({first, rows.end()}, commit.version);
    };
    read_batches(loaded.days, version, play_what_is_new, after);
    core.match();
  } catch (const RowsNotLoaded::Needed&) {
    return false;
  } catch (const std::overflow_error&) {
    return false;
  }
  return true;
}

std::unique_ptr<Loaded> Stored::load_checkpoint() {
  if (!files.open(folder / kCheckpointName, FileSystem::Mode::kRead)) return nullptr;
  FrameReader file(files, folder / kCheckpointName, FileKind::kCheckpoint);
  const std::string bytes = file.read_contents();
  Decoder in(bytes);
  Checkpoint checkpoint;
  Checkpoint::layout(in, checkpoint);
  if (checkpoint.store_id != manifest.id || checkpoint.sealed_version != manifest.sealed_version() ||
      journal->version_at(checkpoint.journal_size) != checkpoint.version) {
    return nullptr;
  }
  auto loaded = start(checkpoint.version, std::make_unique<RowsNotLoaded>(checkpoint.latest_time));
  loaded->from_checkpoint = true;
  loaded->days = manifest.days.size();
  Core& core = loaded->core();
  checkpoint.books.restore(file, core);
  return advance(*loaded, journal->version) ? std::move(loaded) : nullptr;
}

std::unique_ptr<Loaded> Stored::load_books() {
  try {
    if (auto loaded = load_checkpoint()) return loaded;
  } catch (const StoreError& error) {
    notices.push_back(std::string(error.what()) + "; the journal is read in its place");
  }
  return load(journal->version);
}

}  // namespace deltamatch
