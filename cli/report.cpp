#include "cli/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <ranges>

namespace deltamatch {
namespace {

constexpr std::size_t kMostNamed = 50;

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

template <class Rows, class Describe>
std::string name_some(const Rows& rows, std::string_view table, Describe describe) {
  std::string lines;
  std::size_t named = 0;
  for (const auto& row : rows) {
    if (named++ == kMostNamed)
      return lines + fmt::format("and {} more: see --print {}\n", rows.size() - kMostNamed, table);
    lines += describe(row) + '\n';
  }
  return lines;
}

std::string describe_pending(const DailyTable& daily, Slot edit) {
  const Row& row = daily[edit];
  return fmt::format("{}:{}: pending: no trade {} fits this {}", printable(daily.sources[row.source]),
                     row.line, in_quotes(daily.view(edit).target()), to_string(row.action));
}

std::string row_account(const ReplaySummary& summary) {
  std::uint64_t skipped = 0;
  std::vector<std::string> reasons;
  for (const auto& [reason, count] : summary.skipped) {
    skipped += count;
    reasons.push_back(fmt::format("{} {}", count, printable(reason)));
  }
  return fmt::format("{} read = {} accepted + {} duplicate + {} skipped{} + {} rejected\n", summary.read,
                     summary.accepted, summary.duplicates, skipped,
                     reasons.empty() ? "" : fmt::format(" ({})", fmt::join(reasons, ", ")),
                     summary.rejects.size());
}

}  // namespace

void ProgressBar::show(std::uint64_t rows, double share) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_ < std::chrono::milliseconds(100)) return;
  last_ = now;
  if (isatty(STDERR_FILENO) == 0) return;
  constexpr int kWidth = 30;
  const std::string done(static_cast<std::size_t>(std::clamp(share, 0.0, 1.0) * kWidth), '#');
  std::cerr << fmt::format("\r[{:.<{}}] {} rows", done, kWidth, rows);
  drawn_ = true;
}

ProgressBar::~ProgressBar() {
  if (drawn_) std::cerr << "\r\x1B[K";
}

ExitCode report(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) std::cerr << "warning: " << notice << '\n';
  return notices.empty() ? kAllWell : kNeedsAttention;
}

ExitCode report(const ReplaySummary& summary, const Core& core) {
  std::size_t unmatched = 0;
  std::size_t closes = 0;
  for (KeyId key = 0; key < core.daily().keys.size(); ++key) {
    if (const Book* book = core.delta().book(key)) {
      unmatched += book->unmatched_count();
      closes += book->unmatched_close_count();
    }
  }
  std::string text =
      name_some(summary.rejects, "rejects", [](const Reject& reject) { return to_string(reject); });
  text +=
      name_some(core.pending(), "pending", [&](Slot edit) { return describe_pending(core.daily(), edit); });
  text += row_account(summary) + counted(unmatched, "unmatched row");
  text += " at version " + std::to_string(core.version());
  text += core.pending().empty() ? "\n" : ", " + counted(core.pending().size(), "pending edit") + '\n';
  if (closes > 0) {
    text += fmt::format("warning: {} found nothing to close (effect=close): history is missing\n",
                        counted(closes, "closing leg"));
  }
  for (const std::string& note : summary.notes) text += "note: " + printable(note) + '\n';
  std::cerr << text;
  return summary.rejects.empty() && core.pending().empty() ? kAllWell : kNeedsAttention;
}

}  // namespace deltamatch
