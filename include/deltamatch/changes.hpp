#pragma once

#include "deltamatch/reading.hpp"
#include "deltamatch/table.hpp"

/// What was changed between two versions of a store, or would be by a write.
namespace deltamatch {

/// The table of docs/desk.md: the rows and actions after `since`, with their authors, and what they did to
/// lots, realised P&L, warnings and breaks.
Table changes_between(const Snapshot& since, const Snapshot& until, const Filter& filter = {});

/// A version as its digits; or for a date, that of its latest sign-off, else the last before the date began.
/// Throws an `InputError`.
When read_since(std::string_view text, const Snapshot& latest, const ReadOptions& options);

/// A copy of a store, in a temporary folder, on which to try a write. It may be made beside the store's
/// writer.
class Rehearsal {
 public:
  /// If there is no store there yet, neither has the copy one.
  explicit Rehearsal(const std::filesystem::path& store);
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// Since it was made.
  [[nodiscard]] Table changes() const;

 private:
  std::filesystem::path folder_;
  Seq version_ = 0;
};

}  // namespace deltamatch
