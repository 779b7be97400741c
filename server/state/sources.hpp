#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "deltamatch/trade.hpp"

namespace deltamatch {

/// How each feed is doing, so that a dead one never looks like a quiet one. Any thread may call it.
class Sources {
 public:
  enum class State : std::uint8_t {
    kUp,
    kDown,
    /// Outside its session's hours.
    kClosed
  };

  struct Health {
    State state = State::kDown;
    std::string detail = "starting";
    std::optional<Time> last_message;
  };

  /// A change is logged.
  void set(const std::string& name, State state, const std::string& detail = {});
  void heard_from(const std::string& name);
  [[nodiscard]] std::map<std::string, Health> all() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Health> sources_;
};

std::string_view to_string(Sources::State state);

}  // namespace deltamatch
