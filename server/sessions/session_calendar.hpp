#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <optional>

#include "config/session_settings.hpp"

namespace deltamatch {

/// Says which session a moment is in. Moments are seconds since 1970.
class SessionCalendar {
 public:
  explicit SessionCalendar(SessionHours hours);

  /// When that session starts; nothing for a moment between two.
  [[nodiscard]] std::optional<std::int64_t> start_of(std::int64_t moment) const;

 private:
  SessionHours hours_;
  absl::TimeZone zone_;
};

}  // namespace deltamatch
