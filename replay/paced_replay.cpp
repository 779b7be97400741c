#include "replay/paced_replay.hpp"

#include <algorithm>
#include <thread>

#include "replay/row_counts.hpp"

namespace deltamatch {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMostRowsSent = 5000;

/// When each row is due. One that is earlier than those before it, or has no time, is due with them.
class Pace {
 public:
  explicit Pace(double speed) : speed_(speed) {}

  Clock::time_point due(const Rows& rows, std::size_t at) {
    if (speed_ == 0) return began_;
    const Rows::Outline row = rows.outline(at);
    if (!row.time || row.is_edit) return began_;
    const auto time = static_cast<double>(row.time->time_since_epoch().count());
    if (!first_) {
      first_ = time;
      began_ = Clock::now();
    }
    constexpr double kCentury = 3e18;
    return began_ + std::chrono::nanoseconds(
                        static_cast<std::int64_t>(std::clamp((time - *first_) / speed_, 0.0, kCentury)));
  }

 private:
  double speed_;
  std::optional<double> first_;
  Clock::time_point began_;
};

}  // namespace

ReplaySummary replay_paced(const Destination& destination, const std::vector<std::string>& files,
                           const ReplayOptions& options, double speed) {
  RowCounts counts(destination.first_seq, options);
  Pace pace(speed);
  Rows rows;
  for_each_file(files, Reading(options.read), destination.settings, [&](RowReader& file, FileBytes& bytes) {
    counts.count_start(file);
    while (file.read(rows)) {
      counts.count_read(rows);
      for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
        const Clock::time_point due = pace.due(rows, end++);
        if (due > Clock::now()) destination.flush();
        std::this_thread::sleep_until(due);
        const Clock::time_point now = Clock::now();
        while (end < rows.size() && end - first < kMostRowsSent && pace.due(rows, end) <= now) ++end;
        counts.count_booked(rows, destination.send(rows, first, end));
      }
      counts.end_run(rows, bytes);
      if (bytes.size() == 0) destination.flush();
    }
    destination.flush();
  });
  return counts.take_summary();
}

}  // namespace deltamatch
