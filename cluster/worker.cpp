#include "cluster/worker.hpp"

#include <fmt/format.h>

#include "cluster/outbox.hpp"
#include "net/log.hpp"
#include "store/folder.hpp"

namespace deltamatch {
namespace {

using std::chrono::milliseconds;

/// So much of what is waiting shares one sync.
constexpr std::size_t kMostBytesTogether = 2 << 20;
constexpr std::size_t kMostMessagesTogether = 256;
constexpr std::chrono::seconds kIdleCheck{5};

std::vector<StreamMessage> take_waiting(JetStream::Subscription& subscription) {
  std::vector<StreamMessage> messages;
  for (std::size_t bytes = 0; bytes < kMostBytesTogether && messages.size() < kMostMessagesTogether;) {
    std::optional<StreamMessage> next = subscription.next(milliseconds(messages.empty() ? 100 : 0));
    if (!next) break;
    bytes += messages.emplace_back(std::move(*next)).bytes.size();
  }
  return messages;
}

}  // namespace

StoreOptions worker_store_options(const Cluster& cluster, unsigned partition, const StoreOptions& given) {
  if (partition >= cluster.partitions)
    throw InputError(
        fmt::format("the cluster's partitions are 0 to {}, not {}", cluster.partitions - 1, partition));
  Manifest settings = new_manifest(cluster.settings);
  if (take_in(given, settings))
    throw InputError(
        "a worker's multipliers and [store] settings are the cluster's: give new ones to `deltamatch cluster "
        "init`");
  return {.method = cluster.settings.method,
          .account_methods = cluster.settings.account_methods,
          .clock = [] { return Time(); },
          .partition = fmt::format("partition {} of the cluster {}", partition, cluster.id)};
}

Worker::Worker(Cluster& cluster, unsigned partition, Live& live)
    : cluster_(cluster),
      partition_(partition),
      live_(live),
      booker_(live),
      position_(StreamPosition::in(live.store.positions())) {
  live.store.has_account = [partition, count = cluster.partitions](std::string_view account) {
    return partition_of(account, count) == partition;
  };
  live.reading_settings.multipliers = cluster.settings.multipliers;
  live.sources.set(kStreamSource, Sources::State::kDown, "starting");
}

void Worker::run() {
  try {
    cluster_.close_stray_subjects();
  } catch (const NetworkError& error) {
    log_warning(std::string(error.what()) +
                ": run `cluster init` again, in case the stream takes subjects that no worker reads");
  }
  do {
    try {
      follow();
    } catch (const NetworkError& error) {
      live_.sources.set(kStreamSource, Sources::State::kDown, error.what());
    }
  } while (live_.stop.sleep_for(milliseconds(100)));
}

void Worker::follow() {
  require_same_history(cluster_.state());
  const std::uint64_t backlog_end = last_seq_of_partition();
  std::uint64_t due = 0;
  JetStream::Subscription subscription(cluster_.jetstream, cluster_.stream, cluster_.subject(partition_),
                                       position_.seq + 1);
  for (Clock::time_point heard = Clock::now(); !live_.stop.raised();) {
    position_.seq < backlog_end ? live_.sources.set(kStreamSource, Sources::State::kDown, "catching up")
                                : live_.sources.set(kStreamSource, Sources::State::kUp);
    const std::vector<StreamMessage> messages = take_waiting(subscription);
    if (messages.empty() && Clock::now() - heard < kIdleCheck) continue;
    heard = Clock::now();
    if (messages.empty()) {
      // A server that has been cut off from the others still sends heartbeats.
      if (position_.seq < due) throw NetworkError("NATS: the stream has messages that do not arrive");
      const StreamState stream = cluster_.state();
      due = last_seq_of_partition();
      if (due <= position_.seq) pass_other_partitions(stream);
      continue;
    }
    // The seqs in between are other partitions', unless the stream has just dropped them.
    if (messages.back().seq != position_.seq + messages.size()) require_reach(cluster_.state());
    reach({messages.back().seq, messages.back().time}, booker_.book(messages));
    live_.sources.heard_from(kStreamSource);
  }
}

std::uint64_t Worker::last_seq_of_partition() {
  const auto last = cluster_.jetstream.last_message(cluster_.stream, cluster_.subject(partition_));
  return last ? last->seq : 0;
}

void Worker::require_same_history(const StreamState& stream) {
  require_reach(stream);
  // A new leader may not have applied all that the last one did.
  if (stream.last_seq < position_.seq)
    throw NetworkError(fmt::format("the stream ends at message {}, and the store has up to {}",
                                   stream.last_seq, position_.seq));
  if (position_.seq == 0) return;
  if (const auto last = cluster_.jetstream.message(cluster_.stream, position_.seq);
      last && last->time != position_.time)
    throw InputError(
        fmt::format("message {} of the stream is not the one that the store has: the stream has lost "
                    "messages, as after a power cut. "
                    "Rebuild this worker from an empty directory, and publish the last trades again",
                    position_.seq));
}

void Worker::require_reach(const StreamState& stream) const {
  if (stream.first_seq <= position_.seq + 1) return;
  throw InputError(
      fmt::format("the stream no longer reaches back far enough: it starts at message {}, and the store "
                  "needs it from {}. "
                  "Start from a copy of the store of another worker of partition {}",
                  stream.first_seq, position_.seq + 1, partition_));
}

/// A quiet partition's position would otherwise fall off the start of the stream, though it has missed
/// nothing.
void Worker::pass_other_partitions(const StreamState& stream) {
  if (stream.last_seq <= position_.seq) return;
  require_reach(cluster_.state());
  const StreamPosition end{stream.last_seq, stream.last_time};
  live_.store.book({}, OnReject::kKeep, end.stored());
  reach(end, {});
}

void Worker::reach(const StreamPosition& position, std::optional<Vacuumed> vacuumed) {
  {
    const std::lock_guard lock(mutex_);
    position_ = position;
    if (vacuumed) last_vacuum_ = std::move(*vacuumed);
  }
  advanced_.notify_all();
}

void Worker::pass_on(std::span<Block> blocks) {
  Outbox outbox(cluster_, {live_.stop, std::nullopt});
  for (Block& block : blocks) {
    std::ranges::move(outbox.add(block, 0, block.batch.rows().size()), std::back_inserter(block.rejects));
    for (const Reject& reject : block.rejects) outbox.add(reject);
    outbox.send();
  }
  outbox.finish();
}

void Worker::publish(std::span<Block> blocks) {
  Outbox outbox(cluster_, {live_.stop});
  for (Block& block : blocks) {
    if (!outbox.add(block, 0, block.batch.rows().size()).empty() || outbox.has_full_message())
      throw InputError(
          fmt::format("one partition's rows are over the {} bytes of a message: send them in parts",
                      cluster_.jetstream.largest_message()));
  }
  outbox.finish();
}

void Worker::order_all(const std::string& message) {
  const std::uint64_t seq = cluster_.publish_to_all(message, {live_.stop})[partition_];
  std::unique_lock lock(mutex_);
  while (!advanced_.wait_for(lock, milliseconds(100), [&] { return position_.seq >= seq; })) {
    if (live_.stop.raised()) throw Stopped();
  }
}

void Worker::roll(std::optional<Time> if_began_before) {
  order_all(roll_message(if_began_before));
}

Vacuumed Worker::vacuum() {
  order_all(vacuum_message());
  const std::lock_guard lock(mutex_);
  return last_vacuum_;
}

void Worker::describe(Json& status) const {
  const std::lock_guard lock(mutex_);
  status.add("cluster", cluster_.id)
      .add("partition", partition_)
      .add("partitions", cluster_.partitions)
      .add("stream_seq", position_.seq);
}

}  // namespace deltamatch
