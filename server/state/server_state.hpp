#pragma once

#include "cluster/worker.hpp"
#include "config/report_config.hpp"
#include "deltamatch/live_reader.hpp"
#include "deltamatch/reports.hpp"
#include "server/state/consumers.hpp"
#include "server/state/metrics.hpp"
#include "server/state/shared_pieces.hpp"
#include "server/state/sources.hpp"
#include "server/state/views.hpp"

namespace deltamatch {

/// All that a server's feeds and routes share. Any thread may call it.
struct Live {
  /// `published` is called on the writer's thread after each commit.
  Live(const std::filesystem::path& folder, StoreOptions options, Stop& process_stop,
       std::function<void()> published);

  /// Books batches, counts them to their source, and logs the rejects that nobody else is told of.
  void book(const std::string& source, std::span<Booking> batches);
  /// A feed's rows, with its rejects kept. A worker passes them on, and only then moves the position.
  void take(const std::string& source, std::span<Rows> runs,
            const std::optional<SourcePosition>& position = {});
  /// In a cluster, through the stream.
  Seq carry_out(const DeskOrder& order) {
    return worker != nullptr ? worker->carry_out(order) : BreakDesk(store).carry_out(order);
  }
  /// A whole statement from a folder, with its rejects kept. Throws an `InputError` if it is refused.
  void take_statement(const std::string& source, std::span<Rows> runs, const StatementTerms& terms);
  [[nodiscard]] const Reading& reading_of(const std::string& counterparty, const Reading& otherwise) const {
    const auto found = counterparty_readings.find(counterparty);
    return found == counterparty_readings.end() ? otherwise : found->second;
  }
  /// Returns the sealed version. Workers seal only a day that began before this time, if it is given.
  Seq roll(std::optional<Time> if_began_before);
  /// Lets `add` add to the marks or the rates that the store keeps, and returns what it does.
  std::size_t keep_prices(bool are_marks, const std::function<std::size_t(Prices&)>& add,
                          bool is_dry_run = false);
  /// Prices have no version, so this stands for one: it changes when any of their files does.
  [[nodiscard]] std::string prices_stamp() const;
  /// Of rows that went to the stream. Returns how many there were.
  std::uint64_t count_relayed(const std::string& source, std::span<Rows> runs);

  Stop& stop;
  Metrics metrics;
  Sources sources;
  Consumers consumers;
  SharedPieces pieces;
  Views views;
  LiveStore store;
  LiveReader reader{store};
  /// Null unless this is a cluster's worker.
  Worker* worker = nullptr;
  /// As the server started, for its readers: a FIX fee may need a multiplier.
  Settings reading_settings = store.settings();
  /// Set before any request is taken.
  std::map<std::string, Reading> counterparty_readings;
  ReportConfig reports;
  std::mutex keeping_prices;
  std::atomic<std::uint64_t> prices_kept = 0;
};

std::uint64_t skipped_in(std::span<const Rows> runs);

}  // namespace deltamatch
