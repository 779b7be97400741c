#include "server/state/sources.hpp"

#include <fmt/format.h>

#include "net/log.hpp"

namespace deltamatch {

void Sources::set(const std::string& name, State state, const std::string& detail) {
  {
    const std::lock_guard lock(mutex_);
    Health& health = sources_[name];
    if (health.state == state && health.detail == detail) return;
    health.state = state;
    health.detail = detail;
  }
  (state == State::kDown ? log_warning : log_info)(
      fmt::format("{} is {}{}{}", name, to_string(state), detail.empty() ? "" : ": ", detail));
}

void Sources::heard_from(const std::string& name) {
  const std::lock_guard lock(mutex_);
  sources_[name].last_message = std::chrono::system_clock::now();
}

std::map<std::string, Sources::Health> Sources::all() const {
  const std::lock_guard lock(mutex_);
  return sources_;
}

std::string_view to_string(Sources::State state) {
  return state == Sources::State::kUp ? "up" : state == Sources::State::kDown ? "down" : "closed";
}

}  // namespace deltamatch
