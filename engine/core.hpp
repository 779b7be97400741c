#pragma once

#include <absl/container/btree_set.h>

#include <map>
#include <memory>

#include "deltamatch/engine.hpp"
#include "engine/changes.hpp"
#include "engine/daily/ledger.hpp"
#include "engine/delta/delta_table.hpp"
#include "engine/rows/batch.hpp"

namespace deltamatch {

/// The engine behind the public one, for callers inside the project. A batch goes through `prepare`, then
/// `apply` or `discard`. The tables are current once `settle` has followed.
class Core {
 public:
  explicit Core(Settings settings);

  /// Only a `revocable` batch can be discarded.
  Receipt prepare(Batch& batch, bool revocable);
  void discard();
  void apply();
  /// Matches all that has been applied, and tells the subscribers.
  void settle(const Executor& executor = {});
  void reload(std::string_view account);

  /// A hint that about this many trades are coming.
  void expect(std::size_t trades) { ledger_.ids.reserve(trades); }

  /// Maps the memory that the next batches will fill.
  void map_ahead(ColdMemory& cold) {
    ledger_.daily.map_ahead(cold);
    delta_.map_ahead(cold);
  }

  Engine::Subscription subscribe(Engine::Subscriber subscriber);
  void unsubscribe(Engine::Subscription subscription) { subscribers_.erase(subscription); }

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const DailyTable& daily() const { return ledger_.daily; }
  [[nodiscard]] const DeltaTable& delta() const { return delta_; }
  /// Of what has been applied; rows of a batch that is only prepared lie beyond it.
  [[nodiscard]] Seq version() const { return version_; }
  [[nodiscard]] const absl::btree_set<Slot>& pending() const { return pending_; }

  /// For `Engine::submit`, which would otherwise map fresh pages for every trade.
  [[nodiscard]] Batch& scratch_batch();

 private:
  void require_idle() const;
  [[nodiscard]] std::vector<LotEvent>* events_if_heard();
  void tell(const ChangeSet& changes);

  Settings settings_;
  Ledger ledger_;
  DeltaTable delta_;
  absl::btree_set<Slot> pending_;
  Seq version_ = 0;
  Seq settled_version_ = 0;
  bool prepared_ = false;
  bool publishing_ = false;
  ChangeLog changes_;
  std::map<Engine::Subscription, std::shared_ptr<Engine::Subscriber>> subscribers_;
  std::uint64_t subscriptions_made_ = 0;
  Batch scratch_;
};

Core& core_of(Engine& engine);

}  // namespace deltamatch
