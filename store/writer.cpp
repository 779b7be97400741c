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
      lock_(claim_store(files_, folder, options)) {
  open(false);
  Manifest adjusted = stored_->manifest;
  if (!take_in(options, adjusted)) return;
  require_fit(adjusted.settings, loaded_->core());
  adopt(adjusted);
}

void Writer::require_sound() const {
  if (!failure_.empty()) throw StoreError("the store must be opened again, after this failure: " + failure_);
}

/// Commit times never go back, even if the clock does.
std::int64_t Writer::now() {
  return last_time_ = std::max(last_time_, time_by(clock_));
}

void Writer::open(bool with_rows) {
  Subscribers subscribers = loaded_ ? std::move(loaded_->core().subscribers()) : Subscribers();
  loaded_.reset();
  stored_ = std::make_unique<Stored>(files_, folder_, true);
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
  loaded_ = with_rows ? stored_->load(found.version) : stored_->load_books();
  loaded_->core().subscribers() = std::move(subscribers);
  columns_recorded_ = loaded_->core().daily().attributes.size();
  checkpointed_size_ = loaded_->from_checkpoint ? journal_->size() : kHeaderSize;
  notices.insert(notices.end(), stored_->notices.begin(), stored_->notices.end());
}

Core& Writer::core() {
  if (loaded_->from_checkpoint) {
    auto whole = or_fail([&] { return stored_->load(stored_->journal->version); });
    whole->core().subscribers() = std::move(loaded_->core().subscribers());
    loaded_ = std::move(whole);
  }
  return loaded_->core();
}

Commit Writer::next_commit(Seq version) {
  Commit commit{version, now(), {}, {}};
  const NameTable& columns = core().daily().attributes;
  for (; columns_recorded_ < columns.size(); ++columns_recorded_)
    commit.new_columns.push_back(columns[columns_recorded_]);
  return commit;
}

void Writer::record(const std::optional<SourcePosition>& position, std::vector<Reject> rejects) {
  Core& engine = core();
  const Seq before = engine.version();
  Commit commit = next_commit(engine.daily().version());
  if (position) {
    commit.positions[position->source] = position->position;
    move_position(positions, position->source, position->position);
  }
  rejects_today_ += rejects.size();
  commit.rejects = std::move(rejects);
  if (commit.version != before || position || !commit.new_columns.empty() || !commit.rejects.empty()) {
    save_batch(engine, before, [&](const SavedRow& row) { journal_->add(row); });
    journal_->end_batch(commit);
    commits_.push_back(std::move(commit));
  }
  engine.apply();
}

Receipt Writer::book(Batch& batch) {
  return or_fail([&] {
    Receipt receipt = core().prepare(batch, false);
    record(std::nullopt);
    if (journal_->is_full()) journal_->sync();
    return receipt;
  });
}

void Writer::record_other(Commit other) {
  other.version = std::max(other.version, core().version() + 1);
  other.time = now();
  rejects_today_ += other.rejects.size();
  journal_->end_batch(commits_.emplace_back(std::move(other)));
  core().play({}, commits_.back().version);
}

void Writer::sync() {
  or_fail([&] { journal_->sync(); });
}

void Writer::commit(const Executor& executor) {
  sync();
  loaded_->core().settle(executor);
}

Receipt Writer::submit(std::span<const Trade> batch, const std::optional<SourcePosition>& position) {
  Receipt receipt;
  group_.run([&] {
    receipt = core().prepare(batch, false, position ? position->source : "");
    record(position);
  });
  return receipt;
}

void Writer::commit_group(std::span<const GroupCommit::Step> steps) {
  const std::lock_guard lock(writing_);
  or_fail([&] {
    checkpoint_if_due();
    for (const GroupCommit::Step& step : steps) step();
  });
  commit();
}

void Writer::checkpoint_if_due() {
  if (journal_->size() - checkpointed_size_ >= kJournalPerCheckpoint) checkpoint();
}

void Writer::checkpoint() {
  if (checkpointed_size_ == journal_->size()) return;
  or_fail([&] {
    const Core& engine = loaded_->core();
    FrameWriter file(files_, folder_ / kCheckpointName, FileKind::kCheckpoint);
    const Checkpoint saved{stored_->manifest.id,
                           stored_->manifest.sealed_version(),
                           engine.version(),
                           journal_->size(),
                           std::max(engine.daily().latest_time(), engine.sealed_horizon().time),
                           SavedBooks::write(engine, file)};
    Encoder out;
    Checkpoint::layout(out, saved);
    file.add_contents(out.bytes);
    file.publish();
    checkpointed_size_ = journal_->size();
  });
}

Seq Writer::roll() {
  if (loaded_->core().version() == stored_->manifest.sealed_version()) return loaded_->core().version();
  return or_fail([&] {
    Manifest manifest = stored_->manifest;
    const Core& engine = core();
    const Seq after = manifest.sealed_version();
    DayContents contents;
    contents.commits.assign(commits_.begin(), commits_.end());
    const Commit& roll = contents.commits.emplace_back(next_commit(engine.version() + 1));
    contents.positions = positions;
    {
      const Day day(engine, after);
      manifest.days.push_back({Manifest::numbered("day", roll.version), after, roll.version, roll.time,
                               day.horizon, day.earliest, rejects_today_});
      for (const Commit& commit : commits_) {
        if (commit.reconciling.empty()) continue;
        manifest.days.back().reconciles = true;
        manifest.days.back().horizon.include({.date = commit.statement_date});
      }
      FrameWriter file(files_, folder_ / manifest.days.back().file, FileKind::kDay);
      contents.write_rows(day, file);
      contents.closing = SavedBooks::write(engine, file);
      contents.finish(file);
    }
    manifest.columns.clear();
    for (std::size_t i = 0; i < columns_recorded_; ++i)
      manifest.columns.push_back(engine.daily().attributes[i]);
    JournalWriter::create(files_, folder_, manifest);
    write_manifest(files_, folder_, manifest);
    files_.remove(folder_ / kCheckpointName);
    open(true);
    return roll.version;
  });
}

void Writer::adopt(const Manifest& adjusted) {
  or_fail([&] {
    journal_->sync();
    write_manifest(files_, folder_, adjusted);
    open(true);
  });
}

Vacuumed Writer::vacuum(const std::optional<SourcePosition>& position) {
  return or_fail([&] {
    core();
    // Its view of the journal is as it was on opening, and statements may have come since.
    stored_->journal->catch_up(files_);
    const VacuumPlan plan(*stored_, core(), now());

    if (plan.forgets_rows()) plan.replace_manifest(*stored_);
    if (plan.forgets_rows() || position) {
      Commit commit;
      if (position) positions[position->source] = commit.positions[position->source] = position->position;
      record_other(std::move(commit));
      journal_->sync();
    }
    if (plan.forgets_rows()) open(false);
    // Files that were set aside just now go too, if none are to be kept.
    delete_set_aside(files_, folder_, stored_->manifest, now());
    return plan.outcome;
  });
}

}  // namespace deltamatch
