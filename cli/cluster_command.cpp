#include <fmt/format.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "cluster/cluster.hpp"
#include "cluster/message.hpp"

namespace deltamatch {
namespace {

Config with_nats(const Flags& flags) {
  Config config = flags.to_config();
  if (config.nats.url.empty()) throw InputError("give --nats URL, or url in [nats]");
  return config;
}

ExitCode order(const Flags& flags, const std::string& message, std::string_view what) {
  const Stop never;
  Cluster cluster(with_nats(flags).nats, never);
  cluster.publish_to_all(message, {never});
  std::cerr << fmt::format("sent a {} to {}\n", what, counted(cluster.partitions, "partition"));
  return kAllWell;
}

}  // namespace

ExitCode run_cluster_init(const Flags& flags) {
  const Config config = with_nats(flags);
  Cluster::Plan plan{flags.partitions, flags.replicas, {}, config.store, AccountGroups(flags.together)};
  if (flags.keep_days) plan.keep = std::chrono::days(*flags.keep_days);
  const Stop never;
  const Cluster cluster(config.nats, never, plan);
  std::cerr << fmt::format("the cluster {} has {} on the stream {}\n", cluster.id,
                           counted(cluster.partitions, "partition"), cluster.stream);
  return kAllWell;
}

ExitCode run_cluster_roll(const Flags& flags) {
  return order(flags, roll_message(), "roll");
}

ExitCode run_cluster_vacuum(const Flags& flags) {
  return order(flags, vacuum_message(), "vacuum");
}

}  // namespace deltamatch
