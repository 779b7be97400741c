#include <fmt/format.h>

#include <iostream>

#include "cli/out_folder.hpp"
#include "cli/report.hpp"
#include "config/rules_file.hpp"
#include "deltamatch/reconcile.hpp"

namespace deltamatch {
namespace {

const CounterpartyConfig* counterparty_named(const std::string& name, const Config& config) {
  const CounterpartyConfig* named = config.counterparty(name);
  if (named == nullptr && !name.empty())
    throw InputError("--config has no [[counterparty]] called " + in_quotes(name));
  return named;
}

class ReconcileRun {
 public:
  explicit ReconcileRun(const Flags& flags)
      : flags_(flags),
        config_(flags.to_config()),
        counterparty_(counterparty_named(flags.counterparty, config_)),
        rules_(!flags.rules.empty()       ? read_rules_file(flags.rules)
               : counterparty_ != nullptr ? counterparty_->compared.rules
                                          : Rules()),
        day_end_(read_moment("--trade-date", flags.trade_date, {.date_order = config_.input.date_order})) {}

  void compare_trades() {
    // A position is the sum of all the days before.
    if (day_end_ && flags_.positions.empty()) rules_.first_date = day();
    if (day_end_) rules_.last_date = day();
    const Engine& ours =
        is_store() ? stored({}).history() : load("ours", flags_.ours, flags_.ours_input, ours_);
    const Engine& theirs = load("theirs", flags_.theirs, their_input(), theirs_);
    const auto finish_ours = [&] {
      if (ours_) Loader(*ours_).finish(config_.threads);
    };
    result_ =
        reconcile(ours, theirs, rules_,
                  {flags_.print == "pairs" || !flags_.out.empty(), config_.threads, compared(), finish_ours});
    if (!result_.awaiting.empty())
      summary_.push_back(counted(result_.awaiting.size(), "row") +
                         " of ours after their latest date, and so not compared: see --print awaiting");
    for (const std::string& note : result_.notes) summary_.push_back("note: " + note);
    summary_.push_back(fmt::format(
        "{} of ours and {} of theirs: paired {} by id, {} one to one, {} many to one and {} many to many",
        counted(result_.rows[0], "trade"), result_.rows[1], paired(Pass::kId), paired(Pass::kOneToOne),
        paired(Pass::kManyToOne), paired(Pass::kManyToMany)));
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
    const auto until =
        read_moment("--trade-date", flags_.trade_date, overlay(flags_.ours_input, config_.input));
    const HeldPositions ours =
        is_store()
            ? held_positions(stored(until))
            : held_positions(ours_ ? *ours_ : load("ours", flags_.ours, flags_.ours_input, ours_), until);
    ReplaySummary read;
    ReadOptions options = overlay(their_input(), config_.input);
    options.profile = flags_.theirs.empty() ? flags_.theirs_input.profile : "";
    std::unique_ptr<FileBytes> bytes;
    try {
      bytes = open_file(flags_.positions);
    } catch (const InputError& error) {
      throw InputError(printable(flags_.positions) + ": " + error.what());
    }
    const HeldPositions theirs = read_held_positions(flags_.positions, *bytes, Reading(options), read);
    note("theirs", flags_.positions, read, {});
    trade_breaks_ = std::move(result_.breaks);
    const auto day_start =
        until ? std::optional(*until + std::chrono::nanoseconds(1) - std::chrono::days(1)) : std::nullopt;
    result_ = reconcile_positions(ours, theirs, rules_, {trade_breaks_, day_start, compared()});
    if (!flags_.theirs.empty())
      summary_.push_back(counted(trade_breaks_.size(), "trade break") + ", which are not listed here");
    summary_.push_back(counted(paired(Pass::kOneToOne), "position") + " agreed");
  }

  ExitCode finish(OutFolder& out) {
    std::map<Break::Kind, std::size_t> kinds;
    for (const Break& found : result_.breaks) ++kinds[found.kind];
    std::string verdict =
        result_.breaks.empty() ? "No breaks" : counted(result_.breaks.size(), "break") + ':';
    for (const auto& [kind, count] : kinds)
      verdict += fmt::format("{} {} {}", verdict.ends_with(':') ? "" : ",", count, to_string(kind));
    if (has_unread_rows_) verdict += "; some rows could not be booked";
    const bool is_clean = result_.breaks.empty() && trade_breaks_.empty() && !has_unread_rows_;

    std::vector<Break> with_fixes = trade_breaks_;
    std::ranges::copy_if(result_.breaks, std::back_inserter(with_fixes), [&](const Break& found) {
      return !found.fixes.empty() && (flags_.print == "fixes" || !out.files.empty());
    });
    const std::array tables{
        flags_.positions.empty() ? breaks_table(result_.breaks) : position_breaks_table(result_.breaks),
        pairs_table(result_.pairs), fixes_table(with_fixes), rejects_table(rejects_)};
    if (!out.files.empty()) {
      for (std::size_t at = 0; at < tables.size(); ++at)
        tables[at].write(out.format, out.files[at], config_.threads);
      write_report(result_, rejects_, verdict, is_clean, summary_, out.files.back());
      out.publish();
    }
    StandardOutput output;
    (flags_.print == "awaiting" ? awaiting_table(result_.awaiting)
                                : tables[flags_.print == "pairs"   ? 1
                                         : flags_.print == "fixes" ? 2
                                                                   : 0])
        .write(out.files.empty() || out.format == TableFormat::kCsv ? flags_.table_format()
                                                                    : TableFormat::kAligned,
               output, config_.threads);
    std::cerr << fmt::format("{}\n{}\n", fmt::join(summary_, "\n"), verdict);
    return is_clean ? kAllWell : kNeedsAttention;
  }

 private:
  [[nodiscard]] Date day() const { return std::chrono::floor<std::chrono::days>(*day_end_); }
  [[nodiscard]] const Counterparty* compared() const {
    return counterparty_ != nullptr ? &counterparty_->compared : nullptr;
  }
  [[nodiscard]] ReadOptions their_input() const {
    return counterparty_ != nullptr ? overlay(flags_.theirs_input, counterparty_->input)
                                    : flags_.theirs_input;
  }
  [[nodiscard]] bool is_store() const { return std::filesystem::is_directory(flags_.ours); }
  [[nodiscard]] std::size_t paired(Pass pass) const {
    return result_.pairs_by_pass[static_cast<std::size_t>(pass)];
  }

  const Snapshot& stored(std::optional<Time> until) {
    const Snapshot& snapshot = snapshot_.emplace(flags_.ours, When{.until = until});
    summary_.push_back(
        fmt::format("ours, {}: the store at version {}", printable(flags_.ours), snapshot.version()));
    if (const std::size_t pending = snapshot.pending().size(); pending > 0) {
      summary_.push_back("ours has " + counted(pending, "pending edit"));
      has_unread_rows_ = true;
    }
    return snapshot;
  }

  /// A reconciliation needs no lots, so the loader is finished only for the sake of warnings.
  Engine& load(const char* side, const std::string& path, const ReadOptions& own,
               std::optional<Engine>& engine) {
    Reading reading(overlay(own, config_.input));
    reading.undated = day_end_ ? day() : kNoDate;
    Loader loader(engine.emplace(config_.settings()));
    const ReplaySummary read = replay(loader, {path}, reading, {.threads = config_.threads});
    if (loader.has_doubts()) loader.finish(config_.threads);
    note(side, path, read, overview_of(*engine, kMostNamed));
    return *engine;
  }

  void note(const char* side, const std::string& path, const ReplaySummary& read, const Overview& left) {
    std::vector<std::string> lines = account_for(read, left);
    lines.front().insert(0, fmt::format("{}, {}: ", side, printable(path)));
    for (const std::string& line : lines) {
      if (std::ranges::count(summary_, line) == 0) summary_.push_back(line);
    }
    rejects_.insert(rejects_.end(), read.rejects.begin(), read.rejects.end());
    has_unread_rows_ = has_unread_rows_ || !read.rejects.empty() || left.pending > 0;
  }

  const Flags& flags_;
  const Config config_;
  const CounterpartyConfig* counterparty_;
  Rules rules_;
  const std::optional<Time> day_end_;
  std::optional<Engine> ours_, theirs_;
  std::optional<Snapshot> snapshot_;
  Reconciliation result_;
  /// Where `result_` is of positions.
  std::vector<Break> trade_breaks_;
  std::vector<std::string> summary_;
  std::vector<Reject> rejects_;
  bool has_unread_rows_ = false;
};

}  // namespace

ExitCode run_reconcile(const Flags& flags) {
  if (flags.theirs.empty() && flags.positions.empty())
    throw InputError("give their file of trades, or --positions FILE");
  auto& run = never_destroyed<ReconcileRun>(flags);
  constexpr std::array<std::string_view, 5> kFiles{"breaks.csv", "pairs.csv", "fixes.csv", "rejects.csv",
                                                   "report.html"};
  OutFolder out(flags.out, kFiles, flags.table_format());
  if (!flags.theirs.empty()) run.compare_trades();
  if (!flags.positions.empty()) run.compare_positions();
  return run.finish(out);
}

}  // namespace deltamatch
