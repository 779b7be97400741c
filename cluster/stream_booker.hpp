#pragma once

#include "cluster/jetstream.hpp"
#include "cluster/message.hpp"
#include "feeds/profile.hpp"
#include "server/state/server_state.hpp"

namespace deltamatch {

/// Books a partition's messages. What it does depends on them alone, never on this machine's settings or
/// clock, or on how they are grouped: that is what keeps twins the same.
class StreamBooker {
 public:
  explicit StreamBooker(Live& live) : live_(live) {}

  /// Each is committed with its position, and batches that come together share one sync. Returns what the
  /// last vacuum among them did.
  std::optional<Vacuumed> book(std::span<const StreamMessage> messages);

 private:
  /// A batch's rows, or the reason why there are none, go to blocks after `used_`.
  Message read(const StreamMessage& message);
  void read_text(std::string_view bytes, const std::string& name);
  void reject(const StreamMessage& message, const std::string& reason);
  Block& next_block();
  void commit_batches();

  Live& live_;
  const Reading reading_{{}};
  std::vector<Block> blocks_;
  std::size_t used_ = 0;
  /// Each with the end of its blocks.
  std::vector<std::pair<LiveStore::Stamp, std::size_t>> batches_;
};

}  // namespace deltamatch
