#include "live/change_feed.hpp"

namespace deltamatch {

Seq ChangeFeed::read(Seq after, Seq last, PublishedLog::Take take, bool with_breaks) {
  Seq reached = after;
  const auto gap_end = live_.log.read(after, last, [&](const Published& batch) {
    reached = batch.version;
    return take(batch);
  });
  if (!gap_end) return reached;

  std::string bytes;
  replicas_.read({.version = after}, with_breaks, [&](Replicas::Replica& replica) {
    const Stored& stored = replica.reader().stored;
    const std::size_t day = stored.days_before(after);

    bytes = replica.reader().publish_up_to(
        day < stored.manifest.days.size() ? std::min(*gap_end, stored.manifest.days[day].last) : *gap_end,
        with_breaks);
  });
  const Published batch(bytes);
  take(batch);
  return batch.version;
}

}  // namespace deltamatch
