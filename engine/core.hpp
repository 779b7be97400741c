#pragma once

#include <absl/container/btree_set.h>

#include "deltamatch/engine.hpp"
#include "engine/announcer.hpp"
#include "engine/daily/ledger.hpp"
#include "engine/delta/delta_table.hpp"
#include "engine/history/playback.hpp"
#include "engine/rows/batch.hpp"

namespace deltamatch {

/// Takes a batch through the two tables: `prepare`, then `apply` or `discard`, and `match` once they are to
/// be read.
class Core {
 public:
  explicit Core(Settings settings);

  /// Only a `revocable` batch can be discarded.
  Receipt prepare(Batch& batch, bool revocable) { return prepare(std::array{&batch}, revocable); }
  /// One batch that came in several parts.
  Receipt prepare(std::span<Batch* const> parts, bool revocable);
  Receipt prepare(std::span<const Trade> request, bool revocable, std::string_view source = {});
  void discard();
  /// With a history it may read, and throw; the engine is then of no more use.
  void apply();
  /// Matches all that has been applied, and announces it.
  void match(const Executor& executor = {});
  void reload(std::string_view account);

  /// A hint that about this many trades are coming.
  void expect(std::size_t trades) { ledger_.ids.expect(trades); }
  /// Maps the memory that the next batches will fill.
  void map_ahead(ColdMemory& cold) {
    ledger_.daily.map_ahead(cold);
    delta_.map_ahead(cold);
  }

  [[nodiscard]] AdmissionPolicy& policy() { return ledger_.policy; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const DailyTable& daily() const { return ledger_.daily; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] const DeltaTable& delta() const { return delta_; }
  /// Of what has been applied; rows of a batch that is only prepared lie beyond it.
  [[nodiscard]] Seq version() const { return version_; }
  [[nodiscard]] const absl::btree_set<Slot>& pending() const { return pending_; }

  Announcer announcer;
  Playback playback{*this};

 private:
  friend Playback;
  void require_idle() const;
  [[nodiscard]] Effects* effects_if_heard();

  Settings settings_;
  Ledger ledger_;
  DeltaTable delta_;
  absl::btree_set<Slot> pending_;
  Seq version_ = 0;
  bool prepared_ = false;
  /// Kept between requests, which would otherwise map fresh pages for every trade.
  Batch scratch_;
};

Core& core_of(const Engine& engine);

}  // namespace deltamatch
