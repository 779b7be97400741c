#include "store/writer.hpp"

#include "store/folder.hpp"
#include "store/format/checkpoint.hpp"
#include "store/vacuum.hpp"

namespace deltamatch {
namespace {

constexpr std::uint64_t kJournalPerCheckpoint = std::uint64_t{32} << 20;

}  // namespace

Writer::Writer(const Path& folder, StoreOptions options)
    : files_(file_system(options.files)),
      folder_(folder),
      clock_(std::move(options.clock)),
      usual_author_(options.author),
      lock_(claim_store(files_, folder, options)) {
  open(false);
  adopt(options);
}

void Writer::require_sound() const {
  if (!failure_.empty()) throw StoreError("the store must be opened again, after this failure: " + failure_);
}

/// Commit times never go back, even if the clock does.
std::int64_t Writer::now() {
  return last_time_ = std::max(last_time_, time_by(clock_));
}

void Writer::open(bool with_rows) {
  // Only its subscribers are kept, so that there are never two engines in memory.
  Announcer listening;
  if (loaded_) listening.take_subscribers(loaded_->core().announcer);
  loaded_.reset();
  stored_ = std::make_unique<Stored>(files_, folder_, true);
  stored_->journal->require_whole();
  upgrade_manifest(files_, folder_, stored_->manifest);
  go_on_with_journal();
  go_on_with(with_rows ? stored_->load(stored_->journal->version) : stored_->load_books());
  loaded_->core().announcer.take_subscribers(listening);
  checkpoint_tried_at_ = checkpointed_size_ = loaded_->from_checkpoint ? journal_->size() : kHeaderSize;
  notices.insert(notices.end(), stored_->notices.begin(), stored_->notices.end());
  if (stored_->unbookable.rows().empty()) return;
  drop_unbookable();
  open(with_rows);
}

std::unique_ptr<Loaded> Writer::go_on_with(std::unique_ptr<Loaded> loaded) {
  if (loaded_) loaded->core().announcer.take_subscribers(loaded_->core().announcer);
  columns_recorded_ = loaded->core().daily().attributes.size();
  return std::exchange(loaded_, std::move(loaded));
}

void Writer::go_on_with_journal() {
  const Manifest& manifest = stored_->manifest;
  JournalReader& found = *stored_->journal;
  found.require_whole();
  commits_.assign(found.commits.begin(), found.commits.end());
  rejects_today_ = 0;
  for (const Commit& commit : commits_) rejects_today_ += commit.rejects.size();
  if (!manifest.days.empty()) last_time_ = std::max(last_time_, manifest.days.back().sealed_at);
  if (!commits_.empty()) last_time_ = std::max(last_time_, commits_.back().time);

  // Later batches could end at the same place as lost ones did, and so seem to fit what was derived from
  // those.
  if (!found.notice.empty()) {
    files_.remove(folder_ / kCheckpointName);
    if (found.end < found.synced)
      files_.remove(folder_ / Manifest::numbered(kChangesKind, manifest.sealed_version()));
    files_.sync_folder(folder_);
  }
  journal_.emplace(files_, folder_, manifest, found, now());
  tidy(files_, folder_, manifest, now());
  positions = stored_->positions();
}

/// A later row could make them matchable, and so change what earlier versions had said. The journal is
/// therefore written again with them as rejects, and the old one is set aside.
void Writer::drop_unbookable() {
  const Manifest& manifest = stored_->manifest;
  FrameReader& old = stored_->journal->file;
  files_.open(set_aside_path(files_, folder_, manifest.journal_name(), now()), FileSystem::Mode::kCreate)
      ->write(0, old.file->read(0, old.size));
  for (const std::string& derived : {std::string(kCheckpointName), std::string(kHeadName),
                                     Manifest::numbered(kChangesKind, manifest.sealed_version())})
    files_.remove(folder_ / derived);
  files_.sync_folder(folder_);
  stored_->copy_batches(manifest.days.size(), stored_->journal->version, old.path);
}

Core& Writer::core() {
  if (loaded_->from_checkpoint) go_on_with(or_fail([&] { return stored_->load(stored_->journal->version); }));
  return loaded_->core();
}

Commit Writer::next_commit(Seq version) {
  Commit commit{version, now(), {}, {}};
  const NameTable& columns = core().daily().attributes;
  for (; columns_recorded_ < columns.size(); ++columns_recorded_)
    commit.new_columns.push_back(columns[columns_recorded_]);
  return commit;
}

void Writer::sign(Commit& commit, const std::optional<SourcePosition>& position) {
  commit.author = legible(next_author.empty() ? usual_author_ : std::exchange(next_author, {}));
  if (!position) return;
  commit.positions[position->source] = position->position;
  move_position(positions, position->source, position->position);
}

void Writer::record(const std::optional<SourcePosition>& position, std::vector<Reject> rejects,
                    std::string reconciling) {
  Core& engine = core();
  const Seq before = engine.version();
  Commit commit = next_commit(engine.daily().version());
  sign(commit, position);
  commit.reconciling = std::move(reconciling);
  rejects_today_ += rejects.size();
  commit.rejects = std::move(rejects);
  if (commit.version != before || position || !commit.new_columns.empty() || !commit.rejects.empty()) {
    save_batch(engine, before, [&](const SavedRow& row) { journal_->next.add(row); });
    journal_->next.end_batch(commit);
    commits_.push_back(std::move(commit));
  }
  engine.apply();
}

Receipt Writer::book(Batch& batch) {
  return or_fail([&] {
    Receipt receipt = core().prepare(batch, false);
    record(std::nullopt);
    if (journal_->next.is_full()) journal_->sync();
    return receipt;
  });
}

void Writer::record_other(Commit other, const std::optional<SourcePosition>& position) {
  sign(other, position);
  other.version = std::max(other.version, core().version() + 1);
  other.time = now();
  rejects_today_ += other.rejects.size();
  journal_->next.end_batch(commits_.emplace_back(std::move(other)));
  core().playback.play({}, commits_.back().version);
}

void Writer::sync() {
  or_fail([&] { journal_->sync(); });
}

Receipt Writer::submit(std::span<const Trade> batch, const std::optional<SourcePosition>& position) {
  Receipt receipt;
  write([&] {
    receipt = core().prepare(batch, false, position ? position->source : "");
    record(position);
  });
  return receipt;
}

void Writer::commit_group(std::span<const GroupCommit::Step> steps) {
  const std::lock_guard lock(writing_);
  or_fail([&] {
    if (journal_->size() - checkpoint_tried_at_ >= kJournalPerCheckpoint) try_checkpoint();
    for (const GroupCommit::Step& step : steps) step();
    journal_->sync();
    if (on_durable) on_durable();
  });
  loaded_->core().match();
}

void Writer::try_checkpoint() {
  require_sound();
  try {
    checkpoint();
  } catch (const StoreError& error) {
    notices.push_back(std::string(error.what()) + "; nothing is lost, but the store will be slower to open");
  }
}

void Writer::checkpoint() {
  if (checkpointed_size_ == journal_->size()) return;
  checkpoint_tried_at_ = journal_->size();
  const Core& engine = loaded_->core();
  FrameWriter file(files_, folder_ / kCheckpointName, FileKind::kCheckpoint);
  const Checkpoint saved{stored_->manifest.id,
                         stored_->manifest.sealed_version(),
                         engine.version(),
                         journal_->size(),
                         std::max(engine.daily().latest_time(), engine.playback.sealed_horizon().time),
                         SavedBooks::write(engine, file)};
  Encoder out;
  Checkpoint::layout(out, saved);
  file.add_contents(out.bytes);
  file.publish();
  checkpointed_size_ = journal_->size();
}

Seq Writer::roll() {
  if (loaded_->core().version() == manifest().sealed_version()) return manifest().sealed_version();
  or_fail([&] {
    std::vector<Commit> commits(commits_.begin(), commits_.end());
    sign(commits.emplace_back(next_commit(core().version() + 1)), {});
    write_manifest(files_, folder_, seal_day(*stored_, core(), std::move(commits), positions));
    files_.remove(folder_ / kCheckpointName);
    open(true);
  });
  return manifest().sealed_version();
}

std::optional<DayRoll> Writer::begin_roll() {
  if (loaded_->core().version() == manifest().sealed_version()) return std::nullopt;
  record_other();
  sync();
  return DayRoll{core().version(), commits_.size(), journal_->size(), positions};
}

void Writer::finish_roll(DayRoll& roll) {
  or_fail([&] {
    journal_->sync();
    roll.take_effect();
    files_.remove(folder_ / kCheckpointName);
    if (!roll.stored->advance(*roll.loaded, core().version()))
      throw StoreError("the rows booked during the roll cannot be matched");
    roll.loaded = go_on_with(std::move(roll.loaded));
    std::swap(stored_, roll.stored);
    go_on_with_journal();
    checkpoint_tried_at_ = checkpointed_size_ = kHeaderSize;
  });
}

bool Writer::adopt(const StoreOptions& options, bool must_fit) {
  Manifest adjusted = stored_->manifest;
  if (!take_in(options, adjusted)) return false;
  if (must_fit) require_fit(adjusted.settings, loaded_->core());
  or_fail([&] {
    journal_->sync();
    write_manifest(files_, folder_, adjusted);
    open(true);
  });
  return true;
}

Vacuumed Writer::vacuum(const std::optional<SourcePosition>& position) {
  return or_fail([&] {
    core();
    // Its view of the journal is as it was on opening, and statements may have come since.
    stored_->journal->catch_up(files_);
    const VacuumPlan plan(*stored_, core(), now());

    if (plan.forgets_rows()) plan.replace_manifest(*stored_);
    if (plan.forgets_rows() || position) {
      record_other({}, position);
      journal_->sync();
    }
    if (plan.forgets_rows()) open(false);
    // Files that were set aside just now go too, if none are to be kept.
    delete_set_aside(files_, folder_, stored_->manifest, now());
    return plan.outcome;
  });
}

}  // namespace deltamatch
