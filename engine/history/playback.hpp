#pragma once

#include <memory>
#include <span>

#include "engine/daily/ledger.hpp"

namespace deltamatch {

class Core;
class History;
class Recall;
struct SavedBook;

/// An engine's past: starting it from saved state, playing recorded batches, and bringing history back.
class Playback {
 public:
  explicit Playback(Core& core);
  ~Playback();

  /// Starts a new engine where a saved one stopped: this, then `restore` for each book and pending edit.
  void start_after(Seq version, History& history);
  void restore(const SavedBook& saved);
  void restore_pending(const SavedRow& saved);
  void add_column(std::string_view name);
  /// Applies a recorded batch that ended at `version`, deciding nothing again.
  void play(std::span<const SavedRow> rows, Seq version);

  /// These bring history into memory, for tables that reach back into it.
  void recall_books(const std::vector<KeyId>& keys, Place from = {});
  void recall_rows();
  /// The rows of one sealed day, with their edits up to its close.
  void recall_day(std::size_t day);
  void recall_scopes(const std::vector<KeyId>& scopes);
  void recall_name(std::string_view name);
  /// Leaves these books as they were at a trade time. The engine can then only be read.
  void cut_at(std::int64_t time, const std::vector<KeyId>& keys);
  [[nodiscard]] std::optional<std::int64_t> until() const { return until_; }
  [[nodiscard]] Horizon sealed_horizon() const;

  /// Null if all the engine's rows are in memory.
  [[nodiscard]] Recall* recall() const { return recall_.get(); }

 private:
  Core& core_;
  std::unique_ptr<Recall> recall_;
  std::optional<std::int64_t> until_;
};

}  // namespace deltamatch
