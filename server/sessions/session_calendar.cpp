#include "server/sessions/session_calendar.hpp"

#include <algorithm>

#include "deltamatch/reading.hpp"

namespace deltamatch {

SessionCalendar::SessionCalendar(SessionHours hours) : hours_(std::move(hours)) {
  if (!hours_.timezone.empty() && !absl::LoadTimeZone(hours_.timezone, &zone_))
    throw InputError("unknown time zone " + hours_.timezone);
}

std::optional<std::int64_t> SessionCalendar::start_of(std::int64_t moment) const {
  // Of a time that the clocks repeat, the first counts, so that no session starts twice.
  const auto moment_of = [&](absl::CivilSecond clock) { return absl::ToUnixSeconds(zone_.At(clock).pre); };
  const absl::CivilDay today = absl::ToCivilDay(absl::FromUnixSeconds(moment), zone_);
  const std::int64_t period = std::int64_t{86'400} * (hours_.is_weekly ? 7 : 1);
  absl::CivilSecond start = hours_.is_weekly ? absl::PrevWeekday(today + 1, absl::Weekday::sunday) : today;
  start += hours_.start_second;
  while (moment_of(start) > moment) start -= period;
  std::int64_t length = hours_.end_second - hours_.start_second;
  // A week's session that ends on the day that it starts ends a week later.
  if (length <= 0 || (hours_.is_weekly && hours_.start_second / 86'400 == hours_.end_second / 86'400))
    length += period;
  if (moment > moment_of(start + std::min(length, period))) return std::nullopt;
  return moment_of(start);
}

}  // namespace deltamatch
