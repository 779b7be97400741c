#pragma once

#include "config/serve_config.hpp"
#include "deltamatch/fix_reader.hpp"
#include "server/sessions/quickfix_session.hpp"
#include "server/sessions/session_calendar.hpp"
#include "server/state/server_state.hpp"

namespace deltamatch {

/// One drop-copy session. Its sequence numbers are a source position, committed with the fills that moved
/// them: so after any crash the other side is asked for exactly what is not on disk.
class FixFeed final : QuickFixSession::Line {
 public:
  /// Throws an `InputError` for a setting that cannot be used.
  FixFeed(FixFeedConfig config, const Reading& reading, Live& live);

  /// Until the server stops.
  void run();

 private:
  void converse();
  void show_state();
  void commit();

  void deliver(int number, const std::string& message) override;
  void report_lost(int number) override { lost_.push_back(number); }
  bool is_still_open(std::int64_t then) override;
  bool send(const std::string& message) override;
  void hang_up() override { hung_up_ = true; }
  void tell(const std::string& event) override;

  const FixFeedConfig config_;
  Live& live_;
  FixReader reader_;
  const std::optional<Tls> tls_;
  const SessionCalendar calendar_;
  SourcePosition committed_;
  std::optional<QuickFixSession> session_;

  std::optional<Socket> socket_;
  bool hung_up_ = false;
  /// Why the line is likely down, once it is.
  std::string last_event_;
  std::vector<FixReader::Message> delivered_;
  std::vector<int> lost_;
  int gap_ = 0;
  Clock::time_point gap_since_;
  Rows rows_;
};

}  // namespace deltamatch
