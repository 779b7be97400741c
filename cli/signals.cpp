#include <csignal>

#include "cli/commands.hpp"

namespace deltamatch {

Stop& stop_on_signal() {
  static Stop& stop = never_destroyed<Stop>();
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { stop.raise(); };
  // A second signal ends the process at once.
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int signal : {SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
  return stop;
}

}  // namespace deltamatch
