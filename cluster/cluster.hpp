#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>

#include "cluster/account_groups.hpp"
#include "cluster/jetstream.hpp"
#include "deltamatch/store.hpp"
#include "net/socket.hpp"

namespace deltamatch {

/// How long to keep trying while NATS is away: no longer than this, if given, nor past a stop.
struct Patience {
  const Stop& stop;
  std::optional<Clock::duration> most = std::chrono::minutes(1);
};

/// Repeats `step` after each `NetworkError`, and throws the last.
void persist(const Patience& patience, absl::FunctionRef<void()> step);

/// A stream that has a subject for each partition. Any thread may call it.
class Cluster {
 public:
  struct Plan {
    unsigned partitions = 1;
    std::optional<unsigned> replicas;
    std::optional<std::chrono::days> keep;
    StoreOptions settings;
    AccountGroups together;
  };

  /// With a `plan` it is made, or if it is there already, takes the settings that can change.
  Cluster(const NatsConfig& config, const Stop& stop, const std::optional<Plan>& plan = {});

  /// Returns the message's seq in the stream.
  std::uint64_t publish(unsigned partition, std::string_view message, const Patience& patience);
  /// Returns its seq for each.
  std::vector<std::uint64_t> publish_to_all(std::string_view message, const Patience& patience);

  /// Has the streams refuse a subject that no worker reads, which those made by earlier releases acknowledge,
  /// and warns of any messages that are stranded on one.
  void close_stray_subjects();

  [[nodiscard]] std::string subject(unsigned partition) const;
  /// Throws an `InputError` if the stream has been made again.
  StreamState state();

  JetStream jetstream;
  const std::string stream;
  std::string id;
  unsigned partitions = 0;
  AccountGroups together;
  /// The latest, all given. A worker takes each change from its partition, at the same place as its twin.
  StoreOptions settings;

 private:
  void create(const Plan& plan);
  [[nodiscard]] std::vector<std::string> subjects() const;
  [[nodiscard]] std::string settings_subject() const;
  bool read_description(const std::optional<StreamState>& found);
  std::optional<StoreOptions> stored_settings();
  [[nodiscard]] std::string description() const;
  std::string next_message_id();

  const std::string sender_;
  std::atomic<std::uint64_t> sent_ = 0;
};

}  // namespace deltamatch
