#include "feeds/file_doubts.hpp"

#include <fmt/format.h>

namespace deltamatch {

void FileDoubts::see(Block& block) {
  for (Warning& warning : block.file_warnings) {
    if (said_.insert(warning.message).second) block.warnings.push_back(std::move(warning));
  }
  for (Warning& warning : block.warnings) warning.line += block.first_line;
  first_line_ = first_line_.value_or(block.first_line);
  has_trades_ = has_trades_ || !block.batch.rows().empty();
  has_positive_fee_ = has_positive_fee_ || block.positive_fees != 0;
  if (block.doubted_rebate && !doubted_rebate_) doubted_rebate_ = block.first_line + *block.doubted_rebate;
  if (!has_trades_) {
    for (const auto& [reason, count] : block.skipped) {
      if (reason != "blank" && reason != "repeated header") passed_over_[reason] += count;
    }
    if (!block.rejects.empty()) passed_over_["rejected"] += block.rejects.size();
  }
  if (block.is_last) conclude(block);
}

void FileDoubts::conclude(Block& block) {
  if (doubted_rebate_ && !has_positive_fee_) {
    block.warn({*doubted_rebate_, {}},
               "every fee in the file is negative, and is read as a rebate: if they are charges, give the "
               "[[fee]] in a --profile sign = -1");
  }
  if (has_trades_ || passed_over_.empty()) return;
  std::vector<std::string> seen;
  seen.reserve(passed_over_.size());
  for (const auto& [reason, count] : passed_over_) seen.push_back(fmt::format("{} {}", count, reason));
  block.warn(
      {first_line_.value_or(1), {}},
      fmt::format("the file has rows but no trades: `deltamatch inspect` shows how each kind is read ({})",
                  fmt::join(seen, ", ")));
}

}  // namespace deltamatch
