#pragma once

#include <future>

#include "cluster/cluster.hpp"
#include "deltamatch/breaks.hpp"
#include "deltamatch/wire.hpp"

namespace deltamatch {

/// One publisher's rows on their way to their partitions. Each partition has one message in flight at most,
/// so that one which must be sent again cannot be overtaken.
class Outbox {
 public:
  /// `lead` is parts for the start of each message.
  Outbox(Cluster& cluster, const Patience& patience, std::string lead = {});

  /// Adds the rows from `first` up to `end`, and returns those that no message can hold.
  /// A message that is full is kept until `send`.
  std::vector<Reject> add(Rows& rows, std::size_t first, std::size_t end);
  /// For the `rejects` table of partition 0.
  void add(Reject reject);
  [[nodiscard]] bool has_full_message() const { return !full_.empty(); }

  /// Starts the full messages on their way.
  void send();
  /// Sends all, and returns once the stream has it.
  void finish();
  /// The same as one message to each partition, even one that has no rows. Returns their seqs.
  std::vector<std::uint64_t> finish_in_all();

  /// A statement's account goes where the one that it stands for does.
  Rules::Aliases aliases;

  /// How many edits went to every partition for want of an account.
  [[nodiscard]] std::uint64_t edits_to_all() const { return edits_to_all_; }

 private:
  struct Lane {
    std::string message;
    /// The rows being added, which are not yet in the message.
    std::string run;
    std::future<void> in_flight;
  };

  void end_run(Lane& lane);
  void make_room(unsigned partition, std::size_t size);
  void end_message(unsigned partition);

  Cluster& cluster_;
  const Patience patience_;
  const std::string lead_;
  const std::size_t room_;
  std::vector<Lane> lanes_;
  std::vector<std::pair<unsigned, std::string>> full_;
  std::uint64_t edits_to_all_ = 0;
};

}  // namespace deltamatch
