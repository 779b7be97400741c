#pragma once

#include "deltamatch/replay.hpp"

namespace deltamatch {

/// Opens each in turn, and names it in any `InputError`.
void for_each_file(const std::vector<std::string>& paths, const Reading& reading, const Settings& settings,
                   const std::function<void(RowReader&, FileBytes&)>& load);

/// Accounts for every row of a replay. A run of rows is counted as read, then as booked in one or more parts,
/// and is ended.
class RowCounts {
 public:
  /// `first_seq` is the first that this replay can give.
  RowCounts(Seq first_seq, const ReplayOptions& options) : first_seq_(first_seq), options_(options) {}

  void count_start(const RowReader& file);
  void count_read(Rows& rows);
  void count_booked(Rows& rows, Receipt receipt);
  void end_run(Rows& rows);
  /// The same, and reports the progress.
  void end_run(Rows& rows, const FileBytes& bytes);
  ReplaySummary take_summary();

 private:
  void count_skipped(const std::string& reason, std::uint64_t count);

  Seq first_seq_;
  const ReplayOptions& options_;
  ReplaySummary summary_;
  std::vector<Reject> late_rejects_;
  std::uint64_t foreign_fees_ = 0;
};

}  // namespace deltamatch
