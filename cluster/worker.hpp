#pragma once

#include <condition_variable>

#include "cluster/cluster.hpp"
#include "cluster/stream_booker.hpp"
#include "cluster/stream_position.hpp"

namespace deltamatch {

/// What the store of a partition's worker is opened with. Throws an `InputError` for a partition that there
/// is not, and a `StoreError` if `given` differs from the cluster's settings.
StoreOptions worker_store_options(const Cluster& cluster, unsigned partition, const StoreOptions& given);

/// Keeps a server's store up with one partition of the stream, and relays what the server itself takes in.
class Worker final : public Relay {
 public:
  Worker(Cluster& cluster, unsigned partition, Live& live);

  /// Until the server stops. Throws an `InputError` if the store can never follow the stream again.
  void run();

  void pass_on(std::span<Block> blocks) override;
  void publish(std::span<Block> blocks) override;
  void roll(std::optional<Time> if_began_before) override;
  Vacuumed vacuum() override;
  void describe(Json& status) const override;

 private:
  void follow();
  std::uint64_t last_seq_of_partition();
  void require_same_history(const StreamState& stream);
  void require_reach(const StreamState& stream) const;
  void pass_other_partitions(const StreamState& stream);
  void reach(const StreamPosition& position, std::optional<Vacuumed> vacuumed);
  void order_all(const std::string& message);

  Cluster& cluster_;
  const unsigned partition_;
  Live& live_;
  StreamBooker booker_;

  /// Only `run` writes what it guards.
  mutable std::mutex mutex_;
  std::condition_variable advanced_;
  StreamPosition position_;
  Vacuumed last_vacuum_;
};

}  // namespace deltamatch
