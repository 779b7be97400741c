#include "replay/row_counts.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace deltamatch {

void for_each_file(const std::vector<std::string>& paths, const Reading& reading, const Settings& settings,
                   absl::FunctionRef<void(TradeFile&, FileBytes&)> load) {
  for (const std::string& path : paths) {
    const std::string name = path == "-" ? "(standard input)" : path;
    try {
      const auto bytes = open_file(path);
      TradeFile file(
          name, *bytes, reading, settings,
          path == "-" || bytes->size() == 0 ? TradeFile::Extent::kWhole : TradeFile::Extent::kFile);
      load(file, *bytes);
    } catch (const InputError& error) {
      throw InputError(printable(name) + ": " + error.what());
    }
  }
}

void RowCounts::count_skipped(const std::string& reason, std::uint64_t count) {
  summary_.skipped[reason] += count;
  summary_.read += count;
}

void RowCounts::count_start(const TradeFile& file) {
  for (const std::string& note : file.notes()) {
    if (std::ranges::find(summary_.notes, note) == summary_.notes.end()) summary_.notes.push_back(note);
  }
  if (file.title_lines() > 0) count_skipped("title", file.title_lines());
}

void RowCounts::count_read(Block& block) {
  summary_.read += block.batch.rows().size() + block.rejects.size();
  for (const auto& [reason, count] : block.skipped) count_skipped(reason, count);
  foreign_fees_ += block.foreign_fees;
}

void RowCounts::count_booked(Block& block, Receipt receipt) {
  summary_.accepted += receipt.accepted;
  summary_.duplicates += receipt.duplicates;
  for (Reject& reject : receipt.rejects) {
    reject.text = block.text_on(reject.line);
    block.rejects.push_back(std::move(reject));
  }
  for (Reject& reject : receipt.late_rejects) {
    summary_.accepted -= static_cast<std::uint64_t>(reject.seq >= first_seq_ && summary_.accepted > 0);
    late_rejects_.push_back(std::move(reject));
  }
}

void RowCounts::end_block(Block& block, const FileBytes& bytes) {
  std::ranges::stable_sort(block.rejects, {}, &Reject::line);
  for (auto* rejects : {&block.rejects, &late_rejects_})
    std::ranges::move(*rejects, std::back_inserter(summary_.rejects));
  late_rejects_.clear();
  if (!options_.progress) return;
  options_.progress(
      summary_.read,
      bytes.size() == 0 ? 0 : static_cast<double>(bytes.position()) / static_cast<double>(bytes.size()));
}

ReplaySummary RowCounts::take_summary() {
  if (foreign_fees_ > 0) {
    summary_.notes.push_back(fmt::format(
        "fees in another currency are left out of P&L, and kept as foreign_fee, on {} of the rows",
        foreign_fees_));
  }
  return std::move(summary_);
}

}  // namespace deltamatch
