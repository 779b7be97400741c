#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "deltamatch/snapshot.hpp"
#include "store/sealed_days.hpp"
#include "store/unbookable.hpp"

namespace deltamatch {

struct KeptReject {
  Seq version;
  std::int64_t time;
  Reject reject;
};

/// An engine started from a store. It borrows from the `Stored` that made it.
struct Loaded {
  std::unique_ptr<History> history;
  Engine engine;
  /// If so it has the books, but not the rows before the checkpoint.
  bool from_checkpoint = false;
  /// How many sealed days its history has, and how many of the journal's commits have given it their columns.
  std::size_t days = 0;
  std::size_t commits_seen = 0;

  [[nodiscard]] Core& core() { return core_of(engine); }
};

/// A store's files as they stood at one moment. All are held open, so a roll or a vacuum cannot take them
/// away.
class Stored {
 public:
  Stored(FileSystem& file_system, Path store_folder, bool is_writer);
  /// For the writer, as they will stand once this manifest is written.
  Stored(FileSystem& file_system, Path store_folder, Manifest next);

  /// The version meant. Throws if it is not there to be read.
  [[nodiscard]] Seq resolve(const When& when);

  /// From the close of the day before `version`, and that day's batches. With `from_batches`, a roll's
  /// version is reached that way too, and not read from the books that the roll saved.
  std::unique_ptr<Loaded> load(Seq version, bool from_batches = false);
  /// From the close of the first `days` days, which must end by `version`, and all the batches since.
  std::unique_ptr<Loaded> load_from(std::size_t days, Seq version, const Executor& executor = {});
  /// The latest books from the checkpoint and the journal after it, or else by `load`.
  std::unique_ptr<Loaded> load_books();
  /// Plays the batches up to a later version, as one. False if that is in another day, needs rows that
  /// were not loaded, or cannot be matched; `loaded` is then of no more use.
  bool advance(Loaded& loaded, Seq version);

  /// How many days end by `version`.
  [[nodiscard]] std::size_t days_before(Seq version) const;
  /// The batches after the first `days` days, the last cut to `version`. Some up to `after` may be left out.
  void read_batches(std::size_t days, Seq version, TakeBatch take, Seq after = 0);
  /// Writes those batches as a journal, which appears whole or not at all.
  void copy_batches(std::size_t days, Seq version, const Path& to);
  /// After the journal's last batch.
  [[nodiscard]] SourcePositions positions();
  [[nodiscard]] std::vector<KeptReject> rejects(Seq version);

  FileSystem& files;
  const Path folder;
  Manifest manifest;
  DayFiles day_files;
  std::optional<JournalReader> journal;
  /// Found by the first load that meets one.
  UnbookableRows unbookable;
  std::vector<std::string> notices;

 private:
  void open_files(bool is_writer);
  /// The batches of whole sealed days. With an executor, each day is decoded while the one before is taken.
  void read_days(std::size_t first, std::size_t end, const Executor& executor, TakeBatch take);
  void add_columns(Loaded& loaded);
  std::unique_ptr<Loaded> start(Seq version, std::unique_ptr<History> history);
  std::unique_ptr<Loaded> load_checkpoint();
  /// Null if a figure goes out of range.
  std::unique_ptr<Loaded> try_load(std::size_t days, Seq version, const Executor& executor = {});
  void find_unbookable();

  bool has_sought_unbookable_ = false;
};

/// Makes the empty folder `to` a store like this one, with links to its sealed days, which never change.
/// Returns its version.
Seq link_copy(const Path& folder, const Path& to);

}  // namespace deltamatch
