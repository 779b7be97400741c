#include "replay/paced_replay.hpp"

#include <fmt/format.h>

#include <thread>

#include "api/wire.hpp"
#include "cluster/outbox.hpp"
#include "feeds/trade_file.hpp"
#include "net/log.hpp"
#include "replay/row_counts.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kMostRowsSent = 5000;
constexpr std::chrono::minutes kLongestOutage{1};

/// When each row is due. One that is earlier than those before it, or has no time, is due with them.
class Pace {
 public:
  explicit Pace(double speed) : speed_(speed) {}

  Clock::time_point due(const Row& row) {
    if (speed_ == 0 || !row.has_time || is_edit(row.action)) return began_;
    if (!first_) {
      first_ = row.time;
      began_ = Clock::now();
    }
    constexpr double kCentury = 3e18;
    const double later = (static_cast<double>(row.time) - static_cast<double>(*first_)) / speed_;
    return began_ + std::chrono::nanoseconds(static_cast<std::int64_t>(std::clamp(later, 0.0, kCentury)));
  }

 private:
  double speed_;
  std::optional<std::int64_t> first_;
  Clock::time_point began_;
};

std::vector<Reject> rejects_in(simdjson::simdjson_result<simdjson::dom::element> list) {
  std::vector<Reject> rejects;
  if (!list.is_array()) return rejects;
  for (const auto one : list)
    rejects.push_back({text_at(one, "file"), one["line"], text_at(one, "column"), text_at(one, "value"),
                       text_at(one, "cause"), "", one["seq"]});
  return rejects;
}

/// Rows that were booked before a reply was lost count as duplicates when they are sent again.
Receipt post(Remote& server, const std::string& store, const std::string& rows) {
  for (std::optional<Clock::time_point> lost;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    try {
      const auto reply = server.ask({{"v1", "trades"},
                                     {{"partial", "true"}, {"store", store}},
                                     {{"content-type", std::string(kWireType)}},
                                     rows});
      return {reply["version"], reply["accepted"], reply["duplicates"], rejects_in(reply["rejects"]),
              rejects_in(reply["late_rejects"])};
    } catch (const NetworkError& error) {
      if (lost && Clock::now() - *lost > kLongestOutage) throw;
      if (!lost) log_warning(std::string(error.what()) + "; sending again");
      lost = lost.value_or(Clock::now());
    }
  }
}

struct Sending {
  /// The block's rows from `first` up to `end`.
  std::function<Receipt(Block& block, std::size_t first, std::size_t end)> send;
  /// Called before what may be a wait, for the next row's time or for more input.
  std::function<void()> flush = [] {};
};

void send_paced(const std::vector<std::string>& files, const Reading& reading, const Settings& settings,
                double speed, RowCounts& counts, const Sending& sending) {
  Pace pace(speed);
  Block block;
  for_each_file(files, reading, settings, [&](TradeFile& file, FileBytes& bytes) {
    counts.count_start(file);
    while (file.next(block)) {
      file.parse(block);
      file.finish(block);
      const std::span<const Row> rows = block.batch.rows();
      counts.count_read(block);
      for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
        const Clock::time_point due = pace.due(rows[end++]);
        if (due > Clock::now()) sending.flush();
        std::this_thread::sleep_until(due);
        const Clock::time_point now = Clock::now();
        while (end < rows.size() && end - first < kMostRowsSent && pace.due(rows[end]) <= now) ++end;
        counts.count_booked(block, sending.send(block, first, end));
      }
      counts.end_block(block, bytes);
      if (bytes.size() == 0) sending.flush();
    }
    sending.flush();
  });
}

}  // namespace

ReplaySummary replay_to(Remote& server, const std::vector<std::string>& files, const ReplayOptions& options,
                        const Settings& settings, double speed) {
  const auto status = server.ask({{"v1", "status"}});
  const std::string store = text_at(status, "store");
  RowCounts counts(status["version"].get_uint64().value() + 1, options);
  send_paced(files, Reading(options.read), settings, speed, counts,
             {[&](Block& block, std::size_t first, std::size_t end) {
               return post(server, store, to_wire(block.batch, first, end));
             }});
  return counts.take_summary();
}

ReplaySummary replay_to(Cluster& cluster, const std::vector<std::string>& files, const ReplayOptions& options,
                        double speed) {
  const Stop never;
  Outbox outbox(cluster, {never, kLongestOutage});
  RowCounts counts(1, options);
  const auto send = [&](Block& block, std::size_t first, std::size_t end) {
    Receipt receipt;
    receipt.rejects = outbox.add(block, first, end);
    receipt.accepted = end - first - receipt.rejects.size();
    outbox.send();
    return receipt;
  };
  send_paced(files, Reading(options.read), {.multipliers = cluster.settings.multipliers}, speed, counts,
             {send, [&] { outbox.finish(); }});
  ReplaySummary summary = counts.take_summary();
  if (outbox.edits_to_all() > 0)
    summary.notes.push_back(
        fmt::format("{} of the edits name no account: the workers reject any that is not of a split or an "
                    "expiry for all accounts",
                    outbox.edits_to_all()));
  return summary;
}

}  // namespace deltamatch
