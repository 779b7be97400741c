#pragma once

#include <functional>

#include "client/workers.hpp"

namespace deltamatch {

struct Listening {
  /// With none, it starts from a snapshot.
  std::string after;
  std::string account;
  /// Called for each change, and for each row of a snapshot as an insert, but only once all of a batch is
  /// here.
  std::function<void(std::uint64_t version, std::string_view operation, simdjson::dom::object row)> take;
  /// Called when there is no more for now.
  std::function<void()> flush;
};

/// Follows a partition's stream, through lost connections and from one worker to the next, until `stop` is
/// raised. It logs what makes a copy stale, and throws a `Refusal` if it cannot go on without a gap.
void listen(const Workers& workers, unsigned partition, const Listening& listening, const Stop& stop);

}  // namespace deltamatch
