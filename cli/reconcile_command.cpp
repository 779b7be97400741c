#include <fmt/format.h>

#include <iostream>

#include "api/reconcile.hpp"
#include "cli/out_folder.hpp"
#include "cli/report.hpp"
#include "config/rules_file.hpp"
#include "engine/queries.hpp"
#include "feeds/source.hpp"
#include "replay/book_only.hpp"
#include "system/threads.hpp"
#include "tables/break_tables.hpp"
#include "tables/report_page.hpp"
#include "tables/write_table.hpp"

namespace deltamatch {
namespace {

class ReconcileRun {
 public:
  explicit ReconcileRun(const Flags& flags)
      : flags_(flags),
        config_(flags.to_config()),
        rules_(flags.rules.empty() ? Rules() : read_rules_file(flags.rules)),
        day_end_(read_moment("--trade-date", flags.trade_date, {.date_order = config_.input.date_order})) {}

  void compare_trades() {
    if (day_end_) rules_.first_date = rules_.last_date = day().time_since_epoch().count();
    const Core& ours = is_store() ? stored("daily", {}) : load("ours", flags_.ours, flags_.ours_input, ours_);
    leave_out_vacuumed(ours.ledger().floor);
    const Core& theirs = load("theirs", flags_.theirs, flags_.theirs_input, theirs_);
    for (const auto& [name, side] : {std::pair("ours", &ours), {"theirs", &theirs}}) {
      for (const std::string& column : leave_out_lacking(*side, rules_))
        summary_.push_back(fmt::format("note: {} has no {}, so that is not compared", name, column));
    }
    const Executor executor = [&](std::size_t count, const std::function<void(std::size_t)>& task) {
      run_tasks(config_.threads, count, task);
    };
    result_ =
        reconcile(ours, theirs, rules_, {flags_.print == "pairs" || !flags_.out.empty(), nullptr, executor});
    const auto& pairs = result_.pairs_by_pass;
    summary_.push_back(fmt::format(
        "{} of ours and {} of theirs: paired {} by id, {} one to one, {} many to one and {} many to many",
        counted(result_.rows[0], "trade"), result_.rows[1], pairs[1], pairs[2], pairs[3], pairs[4]));
    if (result_.rows[0] + result_.rows[1] == 0)
      summary_.emplace_back(
          "warning: nothing was compared: check the files, --trade-date and the rules' `from`");
    std::vector<std::string> amounts;
    amounts.reserve(result_.tolerated_cash.size());
    for (const auto& [currency, cash] : result_.tolerated_cash)
      amounts.emplace_back(trim(cash.to_string() + ' ' + printable(currency)));
    if (result_.tolerated > 0)
      summary_.push_back(fmt::format("tolerated differences in {}, of {} in cash and fees",
                                     counted(result_.tolerated, "pair"), fmt::join(amounts, ", ")));
  }

  void compare_positions() {
    const ReadOptions own = overlay(flags_.ours_input, config_.input);
    const auto until = read_moment("--trade-date", flags_.trade_date, own);
    Core& ours =
        is_store() ? stored("unmatched", until) : load("ours", flags_.ours, flags_.ours_input, ours_);
    if (!is_store()) ours.match();
    if (!is_store() && until) ours.cut_at(until->time_since_epoch().count(), books_in_order(ours, {}));
    ReplaySummary read;
    ReadOptions options = overlay(flags_.theirs_input, config_.input);
    options.profile = flags_.theirs_input.profile;
    const Holdings theirs = read_positions(flags_.positions, Reading(options), read);
    note("theirs", flags_.positions, read, nullptr);
    std::size_t agreed = 0;
    result_.breaks = compare_holdings(holdings_of(ours), theirs, rules_, agreed);
    summary_.push_back(counted(agreed, "position") + " agreed");
  }

  ExitCode finish(OutFolder& out) {
    std::map<std::string, std::size_t> kinds;
    for (const Finding& found : result_.breaks) ++kinds[found.cells[Finding::kKind]];
    std::string verdict =
        result_.breaks.empty() ? "No breaks" : counted(result_.breaks.size(), "break") + ':';
    for (const auto& [kind, count] : kinds)
      verdict += fmt::format("{} {} {}", verdict.ends_with(':') ? "" : ",", count, kind);
    if (has_unread_rows_) verdict += "; some rows could not be booked";
    const bool is_clean = result_.breaks.empty() && !has_unread_rows_;

    const std::array tables{breaks_table(result_.breaks, false), pairs_table(result_.pairs),
                            rejects_table(rejects_)};
    if (!out.files.empty()) {
      for (std::size_t at = 0; at < tables.size(); ++at)
        write_table(tables[at], TableFormat::kCsv, out.files[at], config_.threads);
      write_report(verdict, is_clean, tables[0], tables[2], out.files.back());
      out.publish();
    }
    StandardOutput output;
    write_table(tables[flags_.print == "pairs" ? 1 : 0], flags_.table_format(), output, config_.threads);
    std::cerr << fmt::format("{}\n{}\n", fmt::join(summary_, "\n"), verdict);
    return is_clean ? kAllWell : kNeedsAttention;
  }

 private:
  [[nodiscard]] Date day() const { return std::chrono::floor<std::chrono::days>(*day_end_); }
  [[nodiscard]] bool is_store() const { return std::filesystem::is_directory(flags_.ours); }

  /// Their rows of those dates would all seem to be breaks.
  void leave_out_vacuumed(const Horizon& floor) {
    if (floor.date < rules_.first_date) return;
    const std::string gone =
        "the store's trades up to " + to_string(Date(std::chrono::days(floor.date))) + " were vacuumed";
    if (day_end_) throw InputError("--trade-date is before what is kept: " + gone);
    summary_.push_back("note: " + gone + ", so those dates are not compared");
    rules_.first_date = floor.date + 1;
  }

  Core& stored(std::string_view table, std::optional<Time> until) {
    Reader& reader = reader_of(snapshot_.emplace(flags_.ours, When{.until = until}));
    Core& core = core_of(reader.engine_for(table, {}));
    summary_.push_back(
        fmt::format("ours, {}: the store at version {}", printable(flags_.ours), reader.version));
    if (!core.pending().empty())
      summary_.push_back("ours has " + counted(core.pending().size(), "pending edit"));
    has_unread_rows_ = !core.pending().empty();
    return core;
  }

  Core& load(const char* side, const std::string& path, const ReadOptions& own, std::optional<Core>& core) {
    Reading reading(overlay(own, config_.input));
    reading.undated = day_end_ ? day() : kNoDate;
    core.emplace(config_.settings());
    note(side, path, book_only(*core, path, reading, config_.threads), &*core);
    return *core;
  }

  void note(const char* side, const std::string& path, const ReplaySummary& read, const Core* core) {
    std::vector<std::string> lines = account_for(read, core);
    lines.front().insert(0, fmt::format("{}, {}: ", side, printable(path)));
    for (const std::string& line : lines) {
      if (std::ranges::count(summary_, line) == 0) summary_.push_back(line);
    }
    rejects_.insert(rejects_.end(), read.rejects.begin(), read.rejects.end());
    has_unread_rows_ =
        has_unread_rows_ || !read.rejects.empty() || (core != nullptr && !core->pending().empty());
  }

  void write_report(const std::string& verdict, bool is_clean, const Table& breaks, const Table& rejects,
                    Output& file) const {
    std::vector<Finding> tolerated;
    std::ranges::copy_if(result_.pairs, std::back_inserter(tolerated), &Finding::is_tolerated);
    write_report_page(
        verdict, is_clean, summary_,
        {{"Breaks",
          "A mismatch is on both sides, and differs in the fields named. The others are on one side only.",
          breaks, "breaks.csv"},
         {"Rows that could not be read", "They took no part, so their partners may be among the breaks.",
          rejects, "rejects.csv"},
         {"Differences tolerated", "These were paired. Each difference is theirs less ours.",
          pairs_table(tolerated), "pairs.csv"}},
        file);
  }

  const Flags& flags_;
  const Config config_;
  Rules rules_;
  const std::optional<Time> day_end_;
  std::optional<Core> ours_, theirs_;
  std::optional<Snapshot> snapshot_;
  Reconciliation result_;
  std::vector<std::string> summary_;
  std::vector<Reject> rejects_;
  bool has_unread_rows_ = false;
};

}  // namespace

ExitCode run_reconcile(const Flags& flags) {
  if (flags.theirs.empty() && flags.positions.empty())
    throw InputError("give their file of trades, or --positions FILE");
  auto& run = never_destroyed<ReconcileRun>(flags);
  constexpr std::array<std::string_view, 4> kOutFiles{"breaks.csv", "pairs.csv", "rejects.csv",
                                                      "report.html"};
  OutFolder out(flags.out, kOutFiles);
  flags.positions.empty() ? run.compare_trades() : run.compare_positions();
  return run.finish(out);
}

}  // namespace deltamatch
