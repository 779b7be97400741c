#pragma once

#include <map>
#include <memory>
#include <string>

#include "config/session_settings.hpp"

namespace deltamatch {

/// The initiator's side of the FIX session protocol, by QuickFIX, with no socket or disk of its own. It is
/// for one thread. QuickFIX's headers need C++14, so this one keeps to that.
class QuickFixSession {
 public:
  /// None of these may throw.
  class Line {
   public:
    virtual ~Line() = default;
    /// An application message as it came, in sequence.
    virtual void deliver(int number, const std::string& message) = 0;
    /// The other side has moved past this message, and perhaps more, without saying what they were.
    virtual void report_lost(int number) = 0;
    /// Whether the session that was open then, in seconds since 1970, is open now.
    virtual bool is_still_open(std::int64_t then) = 0;
    virtual bool send(const std::string& message) = 0;
    virtual void hang_up() = 0;
    virtual void tell(const std::string& event) = 0;
  };

  /// By number, the application messages that wait for a gap before them to be filled.
  using Held = std::map<int, std::string>;

  QuickFixSession(const SessionSettings& settings, const SessionNumbers& numbers, Held held, Line& line);
  ~QuickFixSession();

  bool is_logged_on();
  /// The first message that the other side is known to have sent, and that has not come; 0 if there is none.
  int gap();
  const Held& held();
  /// While there is no line: gives up on a gap that the end of its session has made unfillable.
  void check_hours();

  void connected();
  void disconnected();
  void receive(const char* bytes, std::size_t size);
  /// Logs on, sends heartbeats and gives up on silence. To be called about every second.
  void tick();
  void log_out();

  /// Every message before `incoming` has been delivered when this returns.
  SessionNumbers numbers();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace deltamatch
