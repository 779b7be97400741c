#pragma once

#include "deltamatch/desk.hpp"
#include "live/activity.hpp"
#include "live/reconciler.hpp"
#include "live/status_board.hpp"
#include "store/published_log.hpp"
#include "store/writer.hpp"
#include "system/threads.hpp"

namespace deltamatch {

/// A store's writer that publishes each commit: to the log of changes, the status board and the observer.
class LiveWriter {
 public:
  LiveWriter(const Path& store_folder, StoreOptions options, LiveObserver observer);

  /// Commits `step`, and publishes what it staged. All but the board, the log and the activity is for steps
  /// alone.
  void write(GroupCommit::Step step);

  /// Queues for consumers what the engine has done since the last call.
  void stage(std::int64_t time, std::vector<BreakChange> breaks = {}, std::string_view journalled = {});
  [[nodiscard]] bool has_unstaged() { return store.core().version() != publisher_.version(); }
  /// Stages a roll's version, and starts the next day's changes.
  void stage_roll();
  /// Syncs, and makes known all that is staged.
  void publish();
  /// In table order, and their version. It holds up writes meanwhile.
  std::pair<std::vector<Break>, Seq> open_breaks();
  /// After the store has put a new engine in the place of its old one.
  void take_new_engine();

  Writer store;
  const Path folder;
  const std::string id;
  Activity activity;
  PublishedLog log;
  StatusBoard board;
  Reconciler reconciler;
  /// In a cluster, which accounts are this partition's.
  AccountTest has_account;
  /// Held through a roll, a vacuum or a change of settings, since each rewrites the manifest.
  std::mutex upkeep;
  /// Starting a thread for each sync would take as long as the sync.
  ThreadPool syncer{1};

 private:
  const LiveObserver observer_;
  Publisher publisher_;
  std::vector<std::string> staged_;
  StatusBoard::Posted posted_;
  Seq day_after_;
  std::uint64_t reloads_counted_ = 0;
};

BreakDesk::Refused unknown_counterparty(const std::string& name);

/// Decides a booking, and fills its receipt. Returns false, with nothing left prepared, if it is refused.
bool prepare_booking(Core& core, Booking& booking);

}  // namespace deltamatch
