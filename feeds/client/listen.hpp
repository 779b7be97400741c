#pragma once

#include <functional>

#include "feeds/client/remote.hpp"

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

/// Follows a server's stream through lost connections until `stop` is raised, and logs what makes a copy
/// stale. Throws a `Refusal` if it cannot go on without a gap, and a `NetworkError` if it cannot connect at
/// first.
void listen(Remote& remote, const Listening& listening, const Stop& stop);

}  // namespace deltamatch
