#pragma once

#include <absl/container/btree_set.h>

#include <memory>

#include "deltamatch/engine.hpp"
#include "engine/changes.hpp"
#include "engine/daily/ledger.hpp"
#include "engine/delta/delta_table.hpp"
#include "engine/rows/batch.hpp"
#include "engine/subscribers.hpp"

namespace deltamatch {

class History;
class Recall;
struct SavedBook;

/// The engine behind the public one, for callers inside the project. A batch goes through `prepare`, then
/// `apply` or `discard`. The tables are current once `match` has followed.
class Core {
 public:
  explicit Core(Settings settings);
  ~Core();

  /// Only a `revocable` batch can be discarded.
  Receipt prepare(Batch& batch, bool revocable) { return prepare(std::array{&batch}, revocable); }
  /// One batch that came in several parts.
  Receipt prepare(std::span<Batch* const> parts, bool revocable);
  Receipt prepare(std::span<const Trade> request, bool revocable, std::string_view source = {});
  void discard();
  /// With a history it may read, and throw; the engine is then of no more use.
  void apply();
  /// Matches all that has been applied, and tells the subscribers.
  void match(const Executor& executor = {});
  void reload(std::string_view account);

  /// Starts a new engine where a saved one stopped: this, then `restore` for each book and pending edit.
  void start_after(Seq version, History& history);
  void restore(const SavedBook& saved);
  void restore_pending(const SavedRow& saved);
  void add_column(std::string_view name) { ledger_.daily.attributes.intern(name); }
  void set_strict(bool strict) { ledger_.strict = strict; }
  /// For one partition of several, which refuses other accounts' rows, and edits that its peers might take
  /// otherwise.
  void set_partition(const AccountTest* has_account) { ledger_.has_account = has_account; }
  /// For an engine with no history: it refuses rows up to here.
  void forget_up_to(const Horizon& floor) { ledger_.floor = floor; }
  /// Applies a recorded batch that ended at `version`, deciding nothing again.
  void play(std::span<const SavedRow> rows, Seq version);

  /// These bring history into memory, for tables that reach back into it.
  void recall_books(const std::vector<KeyId>& keys, Place from = {});
  void recall_rows();
  void recall_name(std::string_view name);
  /// Leaves these books as they were at a trade time. The engine can then only be read.
  void cut_at(std::int64_t time, const std::vector<KeyId>& keys);
  [[nodiscard]] std::optional<std::int64_t> until() const { return until_; }
  [[nodiscard]] Horizon sealed_horizon() const;

  /// A hint that about this many trades are coming.
  void expect(std::size_t trades) { ledger_.ids.expect(trades); }

  /// Maps the memory that the next batches will fill.
  void map_ahead(ColdMemory& cold) {
    ledger_.daily.map_ahead(cold);
    delta_.map_ahead(cold);
  }

  [[nodiscard]] Subscribers& subscribers() { return subscribers_; }
  /// From now on matching leaves its changes here, for the caller to take, and tells no subscriber.
  ChangeLog& keep_changes() {
    keeps_changes_ = true;
    return changes_;
  }
  void stop_keeping_changes() { keeps_changes_ = false; }

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const DailyTable& daily() const { return ledger_.daily; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] const DeltaTable& delta() const { return delta_; }
  /// Of what has been applied; rows of a batch that is only prepared lie beyond it.
  [[nodiscard]] Seq version() const { return version_; }
  [[nodiscard]] const absl::btree_set<Slot>& pending() const { return pending_; }

 private:
  void require_idle() const;
  [[nodiscard]] bool is_heard() const { return keeps_changes_ || !subscribers_.empty(); }
  [[nodiscard]] Effects* effects_if_heard() { return is_heard() ? &changes_.effects : nullptr; }
  void publish();

  Settings settings_;
  Ledger ledger_;
  DeltaTable delta_;
  absl::btree_set<Slot> pending_;
  Seq version_ = 0;
  Seq published_version_ = 0;
  std::optional<std::int64_t> until_;
  std::unique_ptr<Recall> recall_;
  bool prepared_ = false;
  bool keeps_changes_ = false;

  ChangeLog changes_;
  Subscribers subscribers_;
  /// Kept between requests, which would otherwise map fresh pages for every trade.
  Batch scratch_;
};

Core& core_of(Engine& engine);

}  // namespace deltamatch
