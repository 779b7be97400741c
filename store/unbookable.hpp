#pragma once

#include <absl/functional/function_ref.h>

#include <map>
#include <vector>

#include "store/journal.hpp"

namespace deltamatch {

/// Rows of a journal that are taken as rejected, because matching them would take a figure out of range.
/// Admission refuses such a row, but the release that wrote format 1 let some through.
class UnbookableRows {
 public:
  struct Rejected {
    /// The version at which it would have counted.
    Seq version;
    Reject reject;
  };

  /// Rejects rows until the journal's last version can be matched. `can_match` tries a version, with the rows
  /// that have been rejected so far left out.
  void find(JournalReader& journal, Seq sealed_version, absl::FunctionRef<bool(Seq)> can_match);

  /// Passes on a batch of the journal as it would be if admission had rejected them.
  void leave_out(const Commit& commit, std::span<const SavedRow> rows, TakeBatch take) const;

  /// By `seq`.
  [[nodiscard]] const std::map<Seq, Rejected>& rows() const { return rows_; }

 private:
  void reject_at(JournalReader& journal, Seq version);

  std::map<Seq, Rejected> rows_;
};

}  // namespace deltamatch
