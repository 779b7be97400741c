#include "replay/row_counts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "values/text.hpp"

namespace deltamatch {

void for_each_file(const std::vector<std::string>& paths, const Reading& reading, const Settings& settings,
                   const std::function<void(RowReader&, FileBytes&)>& load) {
  for (const std::string& path : paths) {
    const std::string name = path == "-" ? "(standard input)" : path;
    try {
      const auto bytes = open_file(path);
      RowReader file(
          name, *bytes, reading, settings,
          path == "-" || bytes->size() == 0 ? RowReader::Extent::kWhole : RowReader::Extent::kFile);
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

void RowCounts::count_start(const RowReader& file) {
  for (const std::string& note : file.notes()) {
    if (std::ranges::find(summary_.notes, note) == summary_.notes.end()) summary_.notes.push_back(note);
  }
  if (file.title_lines() > 0) count_skipped("title", file.title_lines());
}

void RowCounts::count_read(Rows& rows) {
  summary_.read += rows.size() + rows.rejects().size();
  for (const auto& [reason, count] : rows.skipped()) count_skipped(reason, count);
  foreign_fees_ += rows.foreign_fees();
  std::ranges::copy(rows.warnings(), std::back_inserter(summary_.warnings));
}

void RowCounts::count_booked(Rows& rows, Receipt receipt) {
  summary_.accepted += receipt.accepted;
  summary_.duplicates += receipt.duplicates;
  std::ranges::move(receipt.warnings, std::back_inserter(summary_.warnings));
  for (Reject& reject : receipt.rejects) {
    reject.text = rows.text_on(reject.line);
    rows.rejects().push_back(std::move(reject));
  }
  for (Reject& reject : receipt.late_rejects) {
    summary_.accepted -= static_cast<std::uint64_t>(reject.seq >= first_seq_ && summary_.accepted > 0);
    late_rejects_.push_back(std::move(reject));
  }
}

void RowCounts::end_run(Rows& rows) {
  std::ranges::stable_sort(rows.rejects(), {}, &Reject::line);
  for (auto* rejects : {&rows.rejects(), &late_rejects_})
    std::ranges::move(*rejects, std::back_inserter(summary_.rejects));
  late_rejects_.clear();
}

void RowCounts::end_run(Rows& rows, const FileBytes& bytes) {
  end_run(rows);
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
