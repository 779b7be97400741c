#pragma once

#include "store/stored.hpp"

namespace deltamatch {

/// Writes the file of a day that ends with the last of `commits`, which is its roll's, and returns the
/// manifest that has it. `engine` has all that day's rows, and no later ones. Nothing takes effect until the
/// manifest is written.
Manifest seal_day(Stored& stored, const Core& engine, std::vector<Commit> commits, SourcePositions positions);

/// A roll that writes go on through. Its version is taken at once, by an empty batch. The day up to there is
/// sealed from the journal, by an engine of its own, and the batches that came meanwhile then open the next
/// journal.
struct DayRoll {
  /// The slow part, which needs nothing of the writer.
  void seal(FileSystem& files, const Path& folder);
  /// Writes the next journal, and the manifest. The writer has synced, and is held.
  void take_effect();

  Seq version = 0;
  /// At that version: how many commits the day has, the journal's size, and the sources' positions.
  std::size_t commits = 0;
  std::uint64_t journal_size = 0;
  SourcePositions positions;

  std::unique_ptr<Stored> ending{};
  /// The next day's, for the writer to take. It leaves its own here, to be freed once it is no longer held.
  std::unique_ptr<Stored> stored{};
  std::unique_ptr<Loaded> loaded{};
};

}  // namespace deltamatch
