#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace deltamatch {

/// Sequence numbers start again with each session.
struct SessionHours {
  /// Empty for UTC.
  std::string timezone;
  bool is_weekly = false;
  /// By that zone's clocks, since midnight; for a week's session, since Sunday's.
  int start_second = 0;
  int end_second = 0;
};

struct SessionSettings {
  std::string begin_string;
  /// Under FIXT, the code of the reports' version, for tag 1137.
  std::string application_version;
  std::string sender;
  std::string target;
  /// By tag: what every message's header has besides, and what a logon has.
  std::map<int, std::string> header_fields;
  std::map<int, std::string> logon_fields;
  int password_tag = 554;
  int heartbeat_seconds = 30;
  /// The most messages that one request asks for again.
  int resend_chunk = 2500;
  bool reset_on_logon = false;
  SessionHours hours;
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
