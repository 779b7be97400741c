#pragma once

#include "store/kept_breaks.hpp"

namespace deltamatch {

/// What is behind a `Snapshot`. It loads no more than the table asked for needs.
class Reader {
 public:
  Reader(FileSystem& files, const Path& folder, const When& when)
      : stored(files, folder, false), version(stored.resolve(when)), until_(when.until) {}

  /// Keeps what it has loaded, where that is a step on the way.
  void move_to(const When& when);
  /// Whether moving there would leave its tables as they are.
  [[nodiscard]] bool stays(Seq at, std::optional<Time> until) const {
    return at == version && until == until_ && loaded_ &&
           loaded_->commits_seen == stored.journal->commits.size();
  }

  /// An engine whose table of this name is right for the books that pass `filter`.
  Engine& engine_for(std::string_view table, const Filter& filter);
  /// As for `matches`, but without the sealed days that come before every trade of these dates.
  Core& with_matches_of(Ranges::Range dates, const Filter& filter);
  std::vector<Lineage> explain(std::string_view id);
  [[nodiscard]] std::optional<Time> until() const { return until_; }
  /// They last until the next call.
  const Statements& statements() { return statements_.emplace(stored, version, Statements::Wanted()); }
  /// Worked out from the store's files, which reads all history.
  std::unique_ptr<KeptBreaks> kept_breaks() {
    return std::make_unique<KeptBreaks>(stored, version, with_rows(), true);
  }
  std::vector<Break> breaks();
  /// With the rows of every day that ends after this version.
  Core& with_rows_after(Seq since);

  /// Moves on to `later`, which is in the same day, and returns what that changed as if it were one batch.
  std::string publish_up_to(Seq later, bool with_breaks);

  Stored stored;
  Seq version;

 private:
  Core& with_rows();

  std::optional<Time> until_;
  std::unique_ptr<Loaded> loaded_;
  std::optional<Statements> statements_;
};

Reader& reader_of(const Snapshot& snapshot);

/// Brings back the history that a table of a store's engine reaches into.
void recall_for_table(Core& core, std::string_view table, const Filter& filter);

}  // namespace deltamatch
