#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "feeds/block.hpp"
#include "live/activity.hpp"
#include "server/state/metrics.hpp"
#include "live/reconciler.hpp"
#include "live/side_thread.hpp"
#include "net/stop.hpp"
#include "store/published_log.hpp"
#include "store/writer.hpp"

namespace deltamatch {

/// What becomes of a batch that has rows which cannot be booked.
enum class OnReject : std::uint8_t {
  kRefuseAll,
  /// The others count, and the sender is told.
  kTell,
  /// The others count, and these go to the `rejects` table, since there is nobody to tell.
  kKeep
};

/// The store's writer in a server. Any thread may call it. A failure stops the server, which must be started
/// again.
class LiveStore {
 public:
  /// All of it is on disk.
  struct Status {
    Seq version = 0;
    Seq sealed_version = 0;
    Seq oldest_version = 0;
    UnmatchedCount unmatched;
    std::uint64_t pending = 0;
    std::uint64_t statements_pending = 0;
    std::uint64_t rejects = 0;
    std::uint64_t breaks = 0;
    /// When the first row since the last roll was committed.
    std::optional<Time> day_began;
    std::shared_ptr<const std::vector<std::string>> attributes;
    /// Counts the rolls and vacuums, after which a reader must open the store again.
    std::uint64_t generation = 0;
  };

  LiveStore(const Path& store_folder, StoreOptions options, Metrics& metrics, Stop& stop);

  /// One batch, of blocks that are parsed and finished. Returns once it is on disk, with the blocks' own
  /// rejects too.
  Receipt book(std::span<Block> blocks, OnReject on_reject,
               const std::optional<SourcePosition>& position = {});
  /// Where and when a stream has a message.
  struct Stamp {
    SourcePosition position;
    std::int64_t time = 0;
  };
  struct StampedBatch {
    std::span<Block> blocks;
    Stamp stamp;
    Receipt receipt{};
  };
  /// Several with one sync, keeping their rejects.
  void book(std::span<StampedBatch> batches);
  /// The same for the other side of the reconciliation.
  Receipt book_statement(std::span<Block> blocks, OnReject on_reject);
  /// Throws `Reconciler::NotOpen`, or returns the version.
  Seq resolve(const std::vector<Seq>& breaks, bool is_pair, const std::string& reason,
              const std::optional<std::vector<Finding>>& seen);
  void set_rules(const Rules& rules);
  /// In table order, and their version.
  std::pair<std::vector<Finding>, Seq> breaks();

  /// Each returns the version after it.
  Seq roll(const std::optional<Stamp>& stamp = {});
  Seq reload(const std::string& account);
  Vacuumed vacuum(const std::optional<Stamp>& stamp = {});
  void checkpoint();

  /// Takes the settings that can change, or else says why not.
  std::string adopt(const StoreOptions& options, bool must_fit);

  [[nodiscard]] Settings settings() const;
  [[nodiscard]] Positions positions();
  /// Holds up all writes meanwhile.
  void inspect(absl::FunctionRef<void(const Core&)> look);

  [[nodiscard]] Status status() const;
  /// Returns at a version past `version`, or at the deadline.
  Status wait_past(Seq version, Clock::time_point deadline);
  /// Empty unless the store has failed.
  [[nodiscard]] std::string failure() const;
  [[nodiscard]] PublishedLog& published() { return log_; }
  [[nodiscard]] const Activity& activity() const { return activity_; }

 private:
  /// Nothing is left prepared if the batch is refused.
  static Receipt prepare(Core& core, std::span<Block> blocks, OnReject on_reject);
  Receipt book_now(std::span<Block> blocks, OnReject on_reject, const std::optional<SourcePosition>& position,
                   bool may_sync);
  void tell_of(const Receipt& receipt, OnReject on_reject, Clock::time_point began);
  /// Commits `step`. A failure stops the server.
  void write(GroupCommit::Step step);
  /// Queues for consumers what the engine has done since the last call.
  void stage(std::int64_t time, std::string_view journalled = {});
  /// Journals and stages a change that is not to our rows. `effect` says what it did to the breaks.
  void record_other(Commit other, absl::FunctionRef<std::vector<BreakChange>()> effect);
  std::vector<BreakChange> rebuild_breaks();
  void publish();

  Writer writer_;

 public:
  const Path folder;
  const std::string id;
  /// In a cluster, which accounts are this partition's. It is set before anything is booked.
  AccountTest has_account;

 private:
  Metrics& metrics_;
  Stop& stop_;
  Activity activity_;
  PublishedLog log_;
  Publisher publisher_;
  Reconciler reconciler_;
  std::vector<std::string> staged_;
  std::uint64_t generation_ = 0;
  std::uint64_t reloads_counted_ = 0;
  SideThread side_;

  mutable std::mutex mutex_;
  std::condition_variable advanced_;
  /// The writer wakes one consumer, and that one the rest.
  bool must_wake_others_ = false;
  Status status_;
  Settings settings_;
  std::string failure_;
};

}  // namespace deltamatch
