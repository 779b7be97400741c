#include "cli/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <ranges>

#include "client/remote.hpp"

namespace deltamatch {
namespace {

std::string name_some(const std::vector<std::string>& first, std::size_t count, std::string_view table) {
  std::string lines;
  for (const std::string& line : first) lines += line + '\n';
  return count == first.size()
             ? lines
             : lines + fmt::format("and {} more: see --print {}\n", count - first.size(), table);
}

std::string describe_pending(const Lineage::Received& edit) {
  // A server does not say where its edits came from.
  const std::string place = edit.source.empty() && edit.line == 0
                                ? fmt::format("seq {}", edit.row.seq)
                                : fmt::format("{}:{}", printable(edit.source), edit.line);
  return fmt::format("{}: pending: no trade {} fits this {}", place,
                     in_quotes(edit.row.ref.empty() ? edit.row.id : edit.row.ref),
                     to_string(edit.row.action));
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

std::vector<Warning> warnings_at(Remote& server) try {
  return warnings_in(server.ask({{"v1", "warnings"}})["rows"]);
} catch (const Refusal& refusal) {
  // A released server has no such table.
  if (refusal.status != 404) throw;
  return {};
}

std::string notes_of(const ReplaySummary& summary) {
  std::string text;
  for (const std::string& note : summary.notes) text += "note: " + printable(note) + '\n';
  return text;
}

}  // namespace

std::vector<std::string> name_warnings(const std::vector<Warning>& warnings) {
  std::vector<std::pair<const Warning*, std::size_t>> groups;
  for (const Warning& warning : warnings) {
    const auto group =
        std::ranges::find_if(groups, [&](const auto& one) { return one.first->cause == warning.cause; });
    group != groups.end() ? void(++group->second) : void(groups.emplace_back(&warning, 1));
  }
  std::vector<std::string> lines;
  for (const auto& [first, count] : groups | std::views::take(kMostNamed)) {
    lines.push_back(fmt::format(
        "{}warning: {}: {}{}{}", first->file.empty() ? "" : printable(source_of(*first)) + ": ",
        to_string(first->kind),
        !first->id.empty() ? in_quotes(first->id) + ' ' + in_quotes(first->symbol) + ": "
        : first->file.empty() && !first->symbol.empty() ? in_quotes(first->symbol) + ": "
                                                        : "",
        printable(first->message), count == 1 ? "" : fmt::format("; and {} more like it", count - 1)));
  }
  return lines;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<std::string> account_for(const ReplaySummary& summary, const Overview& left) {
  std::vector<std::string> lines{std::string(trim(row_account(summary)))};
  for (const Reject& reject : summary.rejects | std::views::take(kMostNamed))
    lines.push_back(to_string(reject));
  if (left.pending > 0) lines.push_back(counted(left.pending, "pending edit"));
  std::ranges::transform(left.first_pending, std::back_inserter(lines), describe_pending);
  std::vector<Warning> warnings = summary.warnings;
  warnings.insert(warnings.end(), left.warnings.begin(), left.warnings.end());
  std::ranges::copy(name_warnings(warnings), std::back_inserter(lines));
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

ExitCode report(const ReplaySummary& summary, const Overview& left, bool strict) {
  std::vector<std::string> first_pending;
  std::ranges::transform(left.first_pending, std::back_inserter(first_pending), describe_pending);
  std::string text = name_rejects(summary);
  text += name_some(first_pending, left.pending, "pending");
  text += row_account(summary) + counted(left.unmatched, "unmatched row");
  text += " at version " + std::to_string(left.version);
  text += left.pending == 0 ? "\n" : ", " + counted(left.pending, "pending edit") + '\n';
  if (left.unmatched_closes > 0) {
    text += fmt::format("warning: {} found nothing to close (effect=close): history is missing\n",
                        counted(left.unmatched_closes, "closing leg"));
  }
  for (const std::string& line : name_warnings(left.warnings)) text += line + '\n';
  if (!left.warnings.empty()) text += counted(left.warnings.size(), "warning") + ": see --print warnings\n";
  std::cerr << text + notes_of(summary);
  const bool has_warnings = !left.warnings.empty() || left.unmatched_closes > 0;
  return summary.rejects.empty() && left.pending == 0 && !(strict && has_warnings) ? kAllWell
                                                                                   : kNeedsAttention;
}

ExitCode report_published(const ReplaySummary& summary) {
  std::string text = name_rejects(summary) + row_account(summary, false);
  for (const std::string& line : name_warnings(summary.warnings)) text += line + '\n';
  std::cerr << text + notes_of(summary);
  return summary.rejects.empty() ? kAllWell : kNeedsAttention;
}

ExitCode report(const ReplaySummary& summary, Remote& server, bool strict) {
  const auto status = server.ask({{"v1", "status"}});
  Overview left{status["version"], status["count"], status["unmatched_closes"], status["pending"]};
  left.warnings = summary.warnings;
  std::ranges::move(warnings_at(server), std::back_inserter(left.warnings));
  if (left.pending == 0) return report(summary, left, strict);
  for (const auto edit : server.ask({{"v1", "pending"}, {{"limit", std::to_string(kMostNamed)}}})["rows"]) {
    left.first_pending.push_back(
        {{.seq = edit["seq"],
          .action = text_at(edit, "action") == "cancel" ? Action::kCancel : Action::kAmend,
          .ref = text_at(edit, edit["ref"].is_null() ? "id" : "ref")},
         ""});
  }
  left.pending = std::max(left.pending, left.first_pending.size());
  return report(summary, left, strict);
}

}  // namespace deltamatch
