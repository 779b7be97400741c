#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "store/day_roll.hpp"
#include "store/group_commit.hpp"

namespace deltamatch {

/// What is behind a `Store`. All but `submit` and `write` must be called through `write` or under `hold`.
class Writer {
 public:
  Writer(const Path& folder, StoreOptions options);

  Receipt submit(std::span<const Trade> batch, const std::optional<SourcePosition>& position);

  /// The one way to commit from many threads. Runs `step` with the store to itself, and returns once what it
  /// recorded is on disk. Steps that wait share one sync, after which `on_durable` is called.
  void write(GroupCommit::Step step) { group_.run(step); }
  std::function<void()> on_durable;

  /// Gives the caller the store to itself, unless the store has failed.
  [[nodiscard]] std::unique_lock<std::mutex> hold() {
    std::unique_lock lock(writing_);
    require_sound();
    return lock;
  }

  /// Books a batch, which is neither durable nor matched until the caller syncs and matches.
  Receipt book(Batch& batch);
  /// Journals and applies the batch that the engine has just prepared. It is durable after `sync`.
  void record(const std::optional<SourcePosition>& position, std::vector<Reject> rejects = {},
              std::string reconciling = {});
  void sync();
  /// Records something other than our rows. It takes the next version, unless `other` has a later one.
  void record_other(Commit other = {}, const std::optional<SourcePosition>& position = {});
  /// The journal has all that a checkpoint does, so a failure to write one leaves the store sound.
  void checkpoint();
  /// The same, with a failure as a notice.
  void try_checkpoint();
  Seq roll();
  /// The same in three steps, of which `seal` does not need the store to itself. Nothing if there is no day
  /// to seal. No other roll, vacuum or change of settings may come between.
  std::optional<DayRoll> begin_roll();
  void seal(DayRoll& roll) const { roll.seal(files_, folder_); }
  void finish_roll(DayRoll& roll);
  /// With a `position` it takes a version even if nothing goes, so that doing it again after a crash ends the
  /// same.
  Vacuumed vacuum(const std::optional<SourcePosition>& position = {});
  /// Takes the settings that can change, and returns whether any did. If they conflict with the store's, or
  /// do not fit its books, it throws and the store is as it was. Only what an earlier release took unchecked
  /// is played again without `must_fit`.
  bool adopt(const StoreOptions& options, bool must_fit = true);
  [[nodiscard]] bool has_failed() const { return !failure_.empty(); }

  /// It may have only the books.
  [[nodiscard]] Engine& engine() { return loaded_->engine; }
  /// With today's rows, which telling a duplicate needs. They are loaded on first use.
  Core& core();

  /// Memory may be ahead of the disk after a failure, so nothing more is taken or shown.
  template <class Step>
  auto or_fail(Step step) {
    require_sound();
    try {
      return step();
    } catch (const std::exception& error) {
      failure_ = error.what();
      throw;
    }
  }

  [[nodiscard]] const std::string& usual_author() const { return usual_author_; }
  [[nodiscard]] const Manifest& manifest() const { return stored_->manifest; }
  /// Today's.
  [[nodiscard]] const std::deque<Commit>& commits() const { return commits_; }
  [[nodiscard]] std::string_view last_rows_journalled() const { return journal_->next.last_rows(); }
  /// Of all the days kept.
  [[nodiscard]] std::uint64_t rejects() const { return manifest().sealed_rejects() + rejects_today_; }
  std::int64_t now();
  /// For a store whose commit times come from a stream.
  void advance_time(Time time) { last_time_ = std::max(last_time_, time.time_since_epoch().count()); }

  /// Of the next commit alone. Any other is by the one who opened the store.
  std::string next_author;
  SourcePositions positions;
  std::vector<std::string> notices;

 private:
  void require_sound() const;
  void open(bool with_rows);
  void go_on_with_journal();
  /// Returns the engine that it had.
  std::unique_ptr<Loaded> go_on_with(std::unique_ptr<Loaded> loaded);
  void drop_unbookable();
  void commit_group(std::span<const GroupCommit::Step> steps);
  Commit next_commit(Seq version);
  void sign(Commit& commit, const std::optional<SourcePosition>& position);

  FileSystem& files_;
  Path folder_;
  std::function<Time()> clock_;
  std::string usual_author_;
  std::unique_ptr<File> lock_;
  std::unique_ptr<Stored> stored_;
  std::unique_ptr<Loaded> loaded_;
  std::optional<JournalWriter> journal_;
  std::deque<Commit> commits_;
  std::uint64_t rejects_today_ = 0;
  std::size_t columns_recorded_ = 0;
  /// The journal's size at the last checkpoint, and when one was last tried.
  std::uint64_t checkpointed_size_ = 0;
  std::uint64_t checkpoint_tried_at_ = 0;
  std::int64_t last_time_ = 0;
  std::string failure_;

  std::mutex writing_;
  GroupCommit group_{[this](auto steps) { commit_group(steps); }};
};

Writer& writer_of(Store& store);

}  // namespace deltamatch
