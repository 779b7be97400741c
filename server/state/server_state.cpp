#include "server/state/server_state.hpp"

#include <fmt/format.h>

#include <ranges>

#include "net/log.hpp"
#include "system/output.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kMostLogged = 10;

void log_kept(const std::vector<Reject>& rejects) {
  for (const Reject& reject : std::span(rejects).first(std::min(rejects.size(), kMostLogged)))
    log_warning("rejected: " + to_string(reject));
  if (rejects.size() > kMostLogged)
    log_warning(fmt::format("and {} more: see the rejects table", rejects.size() - kMostLogged));
}

}  // namespace

Live::Live(const std::filesystem::path& folder, StoreOptions options, Stop& process_stop,
           std::function<void()> published)
    : stop(process_stop),
      store(folder, std::move(options), {std::move(published), log_warning, [this] { stop.raise(); }}) {}

void Live::book(const std::string& source, std::span<Booking> batches) {
  const Clock::time_point began = Clock::now();
  store.book(batches);
  for (const Booking& batch : batches) {
    if (batch.receipt.accepted > 0) metrics.observe_commit(Clock::now() - began);
    metrics.count_rows(source, batch.receipt, skipped_in(batch.rows));
    log_kept(batch.receipt.late_rejects);
    if (batch.on_reject != Booking::OnReject::kKeep) continue;
    log_kept(batch.receipt.rejects);
    for (const Warning& warning : batch.receipt.warnings | std::views::take(kMostLogged))
      log_warning(printable(source_of(warning) + ": " + warning.message));
  }
}

void Live::take(const std::string& source, std::span<Rows> runs,
                const std::optional<SourcePosition>& position) {
  if (worker != nullptr) {
    worker->pass_on(runs);
    count_relayed(source, std::exchange(runs, {}));
  }
  Booking batch{.rows = runs, .position = position, .author = source};
  book(source, {&batch, 1});
}

void Live::take_statement(const std::string& source, std::span<Rows> runs, const StatementTerms& terms) try {
  Booking statement{.rows = runs, .author = source};
  if (worker != nullptr) {
    BreakDesk(store).check(runs, terms);
    for (Rows& rows : runs) {
      if (!rows.rejects().empty()) throw InputError(to_string(rows.rejects().front()));
    }
    statement.receipt = worker->publish_statement(runs, terms, source);
  } else {
    BreakDesk(store).book_statement(statement, terms);
  }
  metrics.count_rows(source, statement.receipt, skipped_in(runs));
  log_kept(statement.receipt.rejects);
  sources.heard_from(source);
} catch (const BreakDesk::Refused& refusal) {
  throw InputError(refusal.what());
}

Seq Live::roll(std::optional<Time> if_began_before) {
  const Seq before = store.status().sealed_version;
  if (worker != nullptr) worker->roll(if_began_before);
  const Seq sealed = worker != nullptr ? store.status().sealed_version : store.roll();
  if (sealed != before) log_info(fmt::format("sealed the day at version {}", sealed));
  return sealed;
}

std::size_t Live::keep_prices(bool are_marks, const std::function<std::size_t(Prices&)>& add,
                              bool is_dry_run) {
  const std::lock_guard lock(keeping_prices);
  const std::size_t count = deltamatch::keep_prices(store.folder(), are_marks, add, is_dry_run);
  if (!is_dry_run) ++prices_kept;
  return count;
}

std::string Live::prices_stamp() const {
  std::string stamp = std::to_string(prices_kept);
  const std::vector<std::string> kept{store.folder() / kKeptMarks, store.folder() / kKeptRates};
  for (const auto* paths : {&reports.marks, &reports.rates, &kept}) {
    for (std::error_code missing; const std::string& path : *paths)
      stamp += fmt::format(" {}", std::filesystem::last_write_time(path, missing).time_since_epoch().count());
  }
  return stamp;
}

std::uint64_t Live::count_relayed(const std::string& source, std::span<Rows> runs) {
  Receipt sent;
  for (Rows& rows : runs) {
    sent.accepted += rows.size();
    sent.rejects.insert(sent.rejects.end(), rows.rejects().begin(), rows.rejects().end());
  }
  metrics.count_rows(source, sent, skipped_in(runs));
  return sent.accepted;
}

std::uint64_t skipped_in(std::span<const Rows> runs) {
  std::uint64_t skipped = 0;
  for (const Rows& rows : runs) {
    for (const auto& [reason, count] : rows.skipped()) skipped += count;
  }
  return skipped;
}

}  // namespace deltamatch
