#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "deltamatch/snapshot.hpp"
#include "store/sealed_days.hpp"

namespace deltamatch {

/// An engine started from a store. It borrows from the `Stored` that made it.
struct Loaded {
  std::unique_ptr<History> history;
  Engine engine;
  /// If so it has the books, but not the rows before the checkpoint.
  bool from_checkpoint = false;

  [[nodiscard]] Core& core() { return core_of(engine); }
};

/// A store's files as they stood at one moment. All are held open, so a roll or a vacuum cannot take them
/// away.
class Stored {
 public:
  Stored(FileSystem& file_system, Path store_folder, bool is_writer);

  /// The version meant. Throws if it is not there to be read.
  [[nodiscard]] Seq resolve(const When& when);

  /// From the close of the day before `version`, and that day's batches. With `from_batches`, a roll's
  /// version is reached that way too, and not read from the books that the roll saved.
  std::unique_ptr<Loaded> load(Seq version, bool from_batches = false);
  /// The latest books from the checkpoint and the journal after it, or else by `load`.
  std::unique_ptr<Loaded> load_books();

  /// How many days end by `version`.
  [[nodiscard]] std::size_t days_before(Seq version) const;
  /// The batches after the first `days` days, the last cut to `version`.
  void read_batches(std::size_t days, Seq version, TakeBatch take);
  /// After the journal's last batch.
  [[nodiscard]] Positions positions();

  FileSystem& files;
  const Path folder;
  Manifest manifest;
  DayFiles day_files;
  std::optional<JournalReader> journal;
  std::vector<std::string> notices;

 private:
  void open_files(bool is_writer);
  std::unique_ptr<Loaded> start(Seq version, std::unique_ptr<History> history);
  std::unique_ptr<Loaded> load_checkpoint();
};

}  // namespace deltamatch
