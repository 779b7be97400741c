#pragma once

#include "deltamatch/store.hpp"
#include "feeds/block.hpp"
#include "tables/json_text.hpp"

namespace deltamatch {

/// In a cluster, a server's store takes only what its stream gives. What its own feeds and routes would do
/// goes to the stream instead, through this.
class Relay {
 public:
  virtual ~Relay() = default;

  /// For a feed, with its rejects. Waits for as long as the stream is away.
  virtual void pass_on(std::span<Block> blocks) = 0;
  /// For a request: one message for each partition, or an `InputError` and none.
  virtual void publish(std::span<Block> blocks) = 0;

  /// These go to every partition, and return once this one has done it.
  virtual void roll(std::optional<Time> if_began_before) = 0;
  virtual Vacuumed vacuum() = 0;

  /// Adds which cluster and partition this is.
  virtual void describe(Json& status) const = 0;
};

}  // namespace deltamatch
