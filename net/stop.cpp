#include "net/stop.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <system_error>

namespace deltamatch {

Stop::Stop() : event_(eventfd(0, EFD_CLOEXEC)) {
  if (event_.number() < 0) throw std::system_error(errno, std::generic_category(), "eventfd");
}

void Stop::raise() {
  Clock::rep never = 0;
  if (raised_at_.compare_exchange_strong(never, Clock::now().time_since_epoch().count()))
    eventfd_write(event_.number(), 1);
}

bool Stop::sleep_for(Clock::duration time) const {
  wait(-1, 0, Clock::now() + time, false);
  return !raised();
}

bool Stop::wait(int descriptor, short events, Clock::time_point deadline, bool finishing) const {
  for (;;) {
    const bool stopping = raised();
    if (stopping) {
      deadline = std::min(deadline, Clock::time_point(Clock::duration(raised_at_)) +
                                        kTimeToFinish * static_cast<int>(finishing));
    }
    const std::chrono::nanoseconds left = std::max(deadline - Clock::now(), Clock::duration());
    const timespec timeout{left.count() / 1'000'000'000, left.count() % 1'000'000'000};
    std::array<pollfd, 2> watched{{{descriptor, events, 0}, {event_.number(), POLLIN, 0}}};
    const int ready = ppoll(watched.data(), stopping ? 1 : 2, &timeout, nullptr);
    if (ready == 0 || watched[0].revents != 0) return ready > 0;
  }
}

}  // namespace deltamatch
