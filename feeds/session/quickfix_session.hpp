#pragma once

#include <memory>
#include <string>

#include "feeds/session/session_settings.hpp"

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
    virtual bool send(const std::string& message) = 0;
    virtual void hang_up() = 0;
    virtual void tell(const std::string& event) = 0;
  };

  /// Throws `std::invalid_argument` for settings that QuickFIX refuses.
  QuickFixSession(const SessionSettings& settings, const SessionNumbers& numbers, Line& line);
  ~QuickFixSession();

  bool is_in_hours();
  bool is_logged_on();
  /// The message that those received wait for; 0 if none do.
  int gap();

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
