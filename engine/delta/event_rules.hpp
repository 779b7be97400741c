#pragma once

#include "engine/delta/crossing.hpp"
#include "engine/delta/matcher.hpp"

namespace deltamatch {

/// One event in one book.
struct EventAt {
  const DailyTable& daily;
  Matcher& matcher;
  KeyId book;
  Slot event;
  /// Null if the event links the book to no other.
  const Crossing* crossing;
  /// Whether any trade stands before the event.
  bool has_traded;
};

/// Does the book's half of the event. It cannot fail: an event that would take a figure out of range does
/// nothing.
void apply_event(const EventAt& at, Trace& trace);

Crossing::Room room_in(const Matcher& matcher, const DailyTable& daily);

}  // namespace deltamatch
