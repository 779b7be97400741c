#pragma once

#include <absl/functional/function_ref.h>

#include "deltamatch/replay.hpp"
#include "feeds/trade_file.hpp"

namespace deltamatch {

/// Opens each in turn, and names it in any `InputError`.
void for_each_file(const std::vector<std::string>& paths, const Reading& reading, const Settings& settings,
                   absl::FunctionRef<void(TradeFile&, FileBytes&)> load);

/// Accounts for every row of a replay. A block is counted as read, then as booked in one or more parts, and
/// is ended.
class RowCounts {
 public:
  /// `first_seq` is the first that this replay can give.
  RowCounts(Seq first_seq, const ReplayOptions& options) : first_seq_(first_seq), options_(options) {}

  void count_start(const TradeFile& file);
  void count_read(Block& block);
  void count_booked(Block& block, Receipt receipt);
  void end_block(Block& block, const FileBytes& bytes);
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
