#include "cluster/worker.hpp"

#include <fmt/format.h>

#include <set>

#include "net/log.hpp"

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
  if (StoreOptions settings = cluster.settings; merge_options(settings, given))
    throw InputError(
        "a worker's multipliers and [store] settings are the cluster's: give new ones to `deltamatch cluster "
        "init`");
  return {.method = cluster.settings.method,
          .account_methods = cluster.settings.account_methods,
          .clock = [] { return Time(); },
          .partition = fmt::format("partition {} of the cluster {}", partition, cluster.id)};
}

Worker::Worker(Cluster& of_cluster, unsigned own_partition, Host host)
    : cluster(of_cluster),
      partition(own_partition),
      host_(std::move(host)),
      booker_(host_.store, host_.book),
      position_(StreamPosition::in(host_.store.positions())) {
  host_.store.keep_to(
      [own_partition, count = cluster.partitions, together = cluster.together](std::string_view account) {
        return together.partition_of(account, count) == own_partition;
      });
  host_.show_health("starting");
}

void Worker::run() {
  try {
    cluster.close_stray_subjects();
  } catch (const NetworkError& error) {
    log_warning(std::string(error.what()) +
                ": run `cluster init` again, in case the stream takes subjects that no worker reads");
  }
  do {
    try {
      follow();
    } catch (const NetworkError& error) {
      host_.show_health(error.what());
    }
  } while (host_.stop.sleep_for(milliseconds(100)));
}

void Worker::follow() {
  require_same_history(cluster.state());
  const std::uint64_t backlog_end = last_seq_of_partition();
  std::uint64_t due = 0;
  JetStream::Subscription subscription(cluster.jetstream, cluster.stream, cluster.subject(partition),
                                       position_.seq + 1);
  for (Clock::time_point heard = Clock::now(); !host_.stop.raised();) {
    host_.show_health(position_.seq < backlog_end ? "catching up" : "");
    const std::vector<StreamMessage> messages = take_waiting(subscription);
    if (messages.empty() && Clock::now() - heard < kIdleCheck) continue;
    heard = Clock::now();
    if (messages.empty()) {
      // A server that has been cut off from the others still sends heartbeats.
      if (position_.seq < due) throw NetworkError("NATS: the stream has messages that do not arrive");
      const StreamState stream = cluster.state();
      due = last_seq_of_partition();
      if (due <= position_.seq) pass_other_partitions(stream);
      continue;
    }
    // The seqs in between are other partitions', unless the stream has just dropped them.
    if (messages.back().seq != position_.seq + messages.size()) require_reach(cluster.state());
    reach({messages.back().seq, messages.back().time}, booker_.book(messages));
  }
}

std::uint64_t Worker::last_seq_of_partition() {
  const auto last = cluster.jetstream.last_message(cluster.stream, cluster.subject(partition));
  return last ? last->seq : 0;
}

void Worker::require_same_history(const StreamState& stream) {
  require_reach(stream);
  // A new leader may not have applied all that the last one did.
  if (stream.last_seq < position_.seq)
    throw NetworkError(fmt::format("the stream ends at message {}, and the store has up to {}",
                                   stream.last_seq, position_.seq));
  if (position_.seq == 0) return;
  if (const auto last = cluster.jetstream.message(cluster.stream, position_.seq);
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
                  stream.first_seq, position_.seq + 1, partition));
}

/// A quiet partition's position would otherwise fall off the start of the stream, though it has missed
/// nothing.
void Worker::pass_other_partitions(const StreamState& stream) {
  if (stream.last_seq <= position_.seq) return;
  require_reach(cluster.state());
  const StreamPosition end{stream.last_seq, stream.last_time};
  Booking position_only{.position = end.stored()};
  host_.store.book({&position_only, 1});
  reach(end, {});
}

void Worker::reach(const StreamPosition& position, StreamBooker::Booked booked) {
  constexpr std::size_t kMostOutcomesKept = 1024;
  {
    const std::lock_guard lock(mutex_);
    position_ = position;
    if (booked.vacuumed) last_vacuum_ = std::move(*booked.vacuumed);
    outcomes_.merge(booked.outcomes);
    while (outcomes_.size() > kMostOutcomesKept) outcomes_.erase(outcomes_.begin());
  }
  advanced_.notify_all();
}

void Worker::pass_on(std::span<Rows> runs) {
  Outbox outbox(cluster, {host_.stop, std::nullopt});
  for (Rows& rows : runs) {
    std::ranges::move(outbox.add(rows, 0, rows.size()), std::back_inserter(rows.rejects()));
    for (const Reject& reject : rows.rejects()) outbox.add(reject);
    outbox.send();
  }
  outbox.finish();
}

void Worker::add_whole(std::span<Rows> runs, Outbox& outbox) const {
  for (Rows& rows : runs) {
    if (!outbox.add(rows, 0, rows.size()).empty() || outbox.has_full_message())
      throw InputError(
          fmt::format("one partition's rows are over the {} bytes of a message: send them in parts",
                      cluster.jetstream.largest_message()));
  }
}

void Worker::publish(std::span<Rows> runs, std::string_view author) {
  Outbox outbox(cluster, {host_.stop}, author_part(author));
  add_whole(runs, outbox);
  outbox.finish();
}

Receipt Worker::publish_statement(std::span<Rows> runs, StatementTerms terms, std::string_view author) {
  std::set<Date> dates;
  std::set<std::string> accounts;
  for (Rows& rows : runs) {
    for (const Trade& row : rows.trades()) {
      if (row.trade_date && row.action != Action::kAmend && row.action != Action::kCancel)
        dates.insert(*row.trade_date);
      if (terms.counterparty.empty()) accounts.insert(row.account);
    }
  }
  terms.dates.assign(dates.begin(), dates.end());
  terms.accounts.assign(accounts.begin(), accounts.end());
  Outbox outbox(cluster, {host_.stop}, author_part(author) + batch_part(terms));
  outbox.aliases = BreakDesk(host_.store).account_aliases();
  add_whole(runs, outbox);
  return await(outbox.finish_in_all()[partition]);
}

Seq Worker::carry_out(const DeskOrder& order) {
  if (order.kind != DeskOrder::Kind::kPositions)
    return await(cluster.publish(partition, order_message(order), {host_.stop})).version;
  const Rules::Aliases aliases = BreakDesk(host_.store).account_aliases();
  std::uint64_t own = 0;
  for (unsigned other = 0; other < cluster.partitions; ++other) {
    DeskOrder share = order;
    std::erase_if(share.positions, [&](const auto& book) {
      const auto alias = aliases.find(book.first[0]);
      return cluster.together.partition_of(alias == aliases.end() ? book.first[0] : alias->second,
                                           cluster.partitions) != other;
    });
    const std::uint64_t seq = cluster.publish(other, order_message(share), {host_.stop});
    if (other == partition) own = seq;
  }
  return await(own).version;
}

Receipt Worker::await(std::uint64_t seq) {
  std::unique_lock lock(mutex_);
  while (!advanced_.wait_for(lock, milliseconds(100), [&] { return position_.seq >= seq; })) {
    if (host_.stop.raised()) throw Stopped();
  }
  const auto outcome = outcomes_.extract(seq);
  if (outcome && outcome.mapped().refusal) throw BreakDesk::Refused(outcome.mapped().refusal.value());
  return outcome ? outcome.mapped().receipt : Receipt{host_.store.status().version, 0, 0, {}, {}};
}

void Worker::order_all(const std::string& message) {
  await(cluster.publish_to_all(message, {host_.stop})[partition]);
}

void Worker::roll(std::optional<Time> if_began_before) {
  order_all(roll_message(if_began_before));
}

Vacuumed Worker::vacuum() {
  order_all(vacuum_message());
  const std::lock_guard lock(mutex_);
  return last_vacuum_;
}

std::uint64_t Worker::stream_seq() const {
  const std::lock_guard lock(mutex_);
  return position_.seq;
}

}  // namespace deltamatch
