#pragma once

#include <cstdint>
#include <string>

namespace deltamatch {

struct SessionSettings {
  std::string begin_string;
  std::string sender;
  std::string target;
  std::string username;
  std::string password;
  int heartbeat_seconds = 30;
  bool reset_on_logon = false;
  /// The session's hours, as seconds of the UTC day. Sequence numbers start again with each session.
  int start_second = 0;
  int end_second = 0;
  /// For a session that lasts a week.
  std::string start_day;
  std::string end_day;
};

/// All that a session must remember through a restart.
struct SessionNumbers {
  /// The next of each.
  int incoming = 1;
  int outgoing = 1;
  /// When they started from 1, in seconds since 1970; 0 if they never have.
  std::int64_t began = 0;
  /// The highest that the other side has used. A gap is open while `incoming` has not passed it.
  int highest_seen = 0;
};

}  // namespace deltamatch
