#pragma once

#include <condition_variable>

#include "cluster/cluster.hpp"
#include "cluster/outbox.hpp"
#include "cluster/stream_booker.hpp"
#include "cluster/stream_position.hpp"

namespace deltamatch {

/// What the store of a partition's worker is opened with. Throws an `InputError` for a partition that there
/// is not, and a `StoreError` if `given` differs from the cluster's settings.
StoreOptions worker_store_options(const Cluster& cluster, unsigned partition, const StoreOptions& given);

/// Keeps a store up with one partition of the stream. The store takes only what the stream gives, so what its
/// server's own feeds and routes would do goes to the stream too, through this.
class Worker {
 public:
  struct Host {
    LiveStore& store;
    const Stop& stop;
    StreamBooker::Book book;
    /// Is told why the stream is not being kept up with, or nothing if it is.
    std::function<void(const std::string& why_down)> show_health;
  };

  Worker(Cluster& of_cluster, unsigned own_partition, Host host);

  /// Until the server stops. Throws an `InputError` if the store can never follow the stream again.
  void run();

  /// For a feed, with its rejects. Waits for as long as the stream is away.
  void pass_on(std::span<Rows> runs);
  /// For a request: one message for each partition, or an `InputError` and none.
  void publish(std::span<Rows> runs, std::string_view author);
  /// Likewise, but it returns once this partition has booked its share, whose receipt that is. Throws what
  /// that was refused with.
  Receipt publish_statement(std::span<Rows> runs, StatementTerms terms, std::string_view author);
  /// In this partition, or for positions in all. Returns and throws as `BreakDesk::carry_out` did here.
  Seq carry_out(const DeskOrder& order);
  /// These go to every partition, and return once this one has done it.
  void roll(std::optional<Time> if_began_before);
  Vacuumed vacuum();

  /// Of the last message that it has.
  [[nodiscard]] std::uint64_t stream_seq() const;

  Cluster& cluster;
  const unsigned partition;

 private:
  void follow();
  std::uint64_t last_seq_of_partition();
  void require_same_history(const StreamState& stream);
  void require_reach(const StreamState& stream) const;
  void pass_other_partitions(const StreamState& stream);
  void reach(const StreamPosition& position, StreamBooker::Booked booked);
  void add_whole(std::span<Rows> runs, Outbox& outbox) const;
  /// Waits until that message is booked.
  Receipt await(std::uint64_t seq);
  void order_all(const std::string& message);

  const Host host_;
  StreamBooker booker_;

  /// Only `run` writes what it guards.
  mutable std::mutex mutex_;
  std::condition_variable advanced_;
  StreamPosition position_;
  Vacuumed last_vacuum_;
  /// The latest, for the requests that wait for them.
  std::map<std::uint64_t, StreamBooker::Outcome> outcomes_;
};

}  // namespace deltamatch
