#include "cli/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <ranges>

#include "engine/queries.hpp"
#include "client/remote.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kMostNamed = 50;

/// The book that a replay has left.
struct BookLeft {
  Seq version = 0;
  UnmatchedCount unmatched;
  std::size_t pending = 0;
  std::vector<std::string> first_pending{};
};

std::string name_some(const std::vector<std::string>& first, std::size_t count, std::string_view table) {
  std::string lines;
  for (const std::string& line : first) lines += line + '\n';
  return count == first.size()
             ? lines
             : lines + fmt::format("and {} more: see --print {}\n", count - first.size(), table);
}

std::string describe_pending(const DailyTable& daily, Slot edit) {
  const Row& row = daily[edit];
  return fmt::format("{}:{}: pending: no trade {} fits this {}", printable(daily.sources[row.source]),
                     row.line, in_quotes(daily.view(edit).target()), to_string(row.action));
}

std::string row_account(const ReplaySummary& summary, bool is_booked = true) {
  std::uint64_t skipped = 0;
  std::vector<std::string> reasons;
  for (const auto& [reason, count] : summary.skipped) {
    skipped += count;
    reasons.push_back(fmt::format("{} {}", count, printable(reason)));
  }
  return fmt::format("{} read = {} {} + {} skipped{} + {} rejected\n", summary.read, summary.accepted,
                     is_booked ? fmt::format("accepted + {} duplicate", summary.duplicates) : "published",
                     skipped, reasons.empty() ? "" : fmt::format(" ({})", fmt::join(reasons, ", ")),
                     summary.rejects.size());
}

std::string name_rejects(const ReplaySummary& summary) {
  std::vector<std::string> first_rejects;
  for (const Reject& reject : summary.rejects | std::views::take(kMostNamed))
    first_rejects.push_back(to_string(reject));
  return name_some(first_rejects, summary.rejects.size(), "rejects");
}

std::string notes_of(const ReplaySummary& summary) {
  std::string text;
  for (const std::string& note : summary.notes) text += "note: " + printable(note) + '\n';
  return text;
}

ExitCode tell(const ReplaySummary& summary, const BookLeft& outcome) {
  std::string text = name_rejects(summary);
  text += name_some(outcome.first_pending, outcome.pending, "pending");
  text += row_account(summary) + counted(outcome.unmatched.rows, "unmatched row");
  text += " at version " + std::to_string(outcome.version);
  text += outcome.pending == 0 ? "\n" : ", " + counted(outcome.pending, "pending edit") + '\n';
  if (outcome.unmatched.closes > 0) {
    text += fmt::format("warning: {} found nothing to close (effect=close): history is missing\n",
                        counted(outcome.unmatched.closes, "closing leg"));
  }
  std::cerr << text + notes_of(summary);
  return summary.rejects.empty() && outcome.pending == 0 ? kAllWell : kNeedsAttention;
}

}  // namespace

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<std::string> account_for(const ReplaySummary& summary, const Core* core) {
  std::vector<std::string> lines{std::string(trim(row_account(summary)))};
  for (const Reject& reject : summary.rejects | std::views::take(kMostNamed))
    lines.push_back(to_string(reject));
  if (core != nullptr && !core->pending().empty()) {
    lines.push_back(counted(core->pending().size(), "pending edit"));
    for (auto edit = core->pending().begin(); edit != core->pending().end() && lines.size() < 2 * kMostNamed;
         ++edit)
      lines.push_back(describe_pending(core->daily(), *edit));
  }
  for (const std::string& note : summary.notes) lines.push_back("note: " + printable(note));
  return lines;
}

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
  BookLeft outcome{core.version(), count_unmatched(core), core.pending().size()};
  for (const Slot edit : core.pending()) {
    if (outcome.first_pending.size() < kMostNamed)
      outcome.first_pending.push_back(describe_pending(core.daily(), edit));
  }
  return tell(summary, outcome);
}

ExitCode report_published(const ReplaySummary& summary) {
  std::cerr << name_rejects(summary) + row_account(summary, false) + notes_of(summary);
  return summary.rejects.empty() ? kAllWell : kNeedsAttention;
}

ExitCode report(const ReplaySummary& summary, Remote& server) {
  const auto status = server.ask({{"v1", "status"}});
  BookLeft outcome{status["version"], {status["count"], status["unmatched_closes"]}, status["pending"]};
  if (outcome.pending == 0) return tell(summary, outcome);
  for (const auto edit : server.ask({{"v1", "pending"}, {{"limit", std::to_string(kMostNamed)}}})["rows"]) {
    outcome.first_pending.push_back(fmt::format(
        "seq {}: pending: no trade {} fits this {}", edit["seq"].get_uint64().value(),
        in_quotes(text_at(edit, edit["ref"].is_null() ? "id" : "ref")), printable(text_at(edit, "action"))));
  }
  outcome.pending = std::max(outcome.pending, outcome.first_pending.size());
  return tell(summary, outcome);
}

}  // namespace deltamatch
