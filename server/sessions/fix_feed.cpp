#include "server/sessions/fix_feed.hpp"

#include <absl/time/clock.h>
#include <fmt/format.h>

#include <sstream>

#include "net/log.hpp"
#include "net/secret.hpp"

namespace deltamatch {

namespace {

using State = Sources::State;

/// After the numbers of a position come the messages that wait on a gap, each as its number, its size and
/// itself.
QuickFixSession::Held read_position(const std::string& position, SessionNumbers& numbers) {
  std::istringstream in(position);
  if (!position.empty()) in >> numbers.incoming >> numbers.outgoing >> numbers.began >> numbers.highest_seen;
  QuickFixSession::Held held;
  std::size_t size = 0;
  for (int number = 0; in >> number >> size;) {
    std::string& message = held[number] = std::string(size, '\0');
    in.ignore().read(message.data(), static_cast<std::streamsize>(size));
  }
  return held;
}

}  // namespace

FixFeed::FixFeed(FixFeedConfig config, const Reading& reading, Live& live)
    : config_(std::move(config)),
      live_(live),
      reader_(config_.name, reading, live.reading_settings),
      tls_(config_.tls ? std::optional(Tls(Tls::Role::kClient, *config_.tls)) : std::nullopt),
      calendar_(config_.session.hours) {
  SessionSettings settings = config_.session;
  const std::string password = read_secret(config_.password_file, config_.password_variable);
  if (password.empty() && !config_.password_variable.empty())
    throw InputError(printable(config_.name + ": the variable " + config_.password_variable + " is not set"));
  if (!password.empty()) settings.logon_fields[settings.password_tag] = password;
  committed_.source = fmt::format("fix {} {} {}", settings.begin_string, settings.sender, settings.target);
  // Some venues tell a firm's sessions apart by these alone.
  for (const auto& [tag, id] : settings.header_fields) committed_.source += fmt::format(" {}={}", tag, id);
  committed_.position = live.store.positions()[committed_.source];
  SessionNumbers numbers;
  QuickFixSession::Held held = read_position(committed_.position, numbers);
  session_.emplace(settings, numbers, std::move(held), static_cast<Line&>(*this));
  live.sources.set(config_.name, State::kDown, "starting");
}

void FixFeed::run() {
  do {
    session_->check_hours();
    commit();
    if (!calendar_.start_of(absl::ToUnixSeconds(absl::Now()))) {
      live_.sources.set(config_.name, State::kClosed, "outside the session's hours");
      continue;
    }
    try {
      socket_ = Socket::connect(config_.host, config_.port, tls_ ? &*tls_ : nullptr, live_.stop,
                                std::chrono::seconds(config_.session.heartbeat_seconds));
      converse();
    } catch (const NetworkError& error) {
      last_event_ = error.what();
    }
    const std::string reason = last_event_;
    if (socket_) {
      session_->disconnected();
      socket_.reset();
      commit();
    }
    live_.sources.set(config_.name, State::kDown, reason);
  } while (live_.stop.sleep_for(config_.reconnect));
}

void FixFeed::converse() {
  hung_up_ = false;
  last_event_.clear();
  gap_ = 0;
  session_->connected();
  std::vector<char> bytes(std::size_t{1} << 16);
  while (!hung_up_) {
    const bool stopping = live_.stop.raised();
    if (stopping && !session_->is_logged_on()) return;
    if (stopping) session_->log_out();
    session_->tick();
    if (hung_up_) return;
    show_state();
    const auto count = socket_->read(bytes, Clock::now() + std::chrono::milliseconds(500), stopping);
    if (!count) continue;
    if (count == 0)
      throw NetworkError(session_->is_logged_on() ? "the other side closed the line"
                                                  : "the other side closed the line at logon");
    session_->receive(bytes.data(), *count);
    commit();
    live_.sources.heard_from(config_.name);
  }
}

void FixFeed::show_state() {
  if (std::exchange(gap_, session_->gap()) != gap_ || gap_ == 0) gap_since_ = Clock::now();
  const Clock::duration waited = Clock::now() - gap_since_;
  // A new logon asks for it again.
  if (waited > std::chrono::seconds(config_.session.heartbeat_seconds))
    throw NetworkError(fmt::format("message {} was not sent again", gap_));
  if (waited > std::chrono::seconds(1)) {
    live_.sources.set(config_.name, State::kDown,
                      fmt::format("waiting for message {} to be sent again", gap_));
  } else if (session_->is_logged_on() && gap_ == 0) {
    live_.sources.set(config_.name, State::kUp);
  }
}

void FixFeed::commit() {
  const SessionNumbers numbers = session_->numbers();
  SourcePosition position{committed_.source, fmt::format("{} {} {} {}", numbers.incoming, numbers.outgoing,
                                                         numbers.began, numbers.highest_seen)};
  // With no line, the session may end before they can be sent again. With one, writing them each time is
  // wasteful.
  if (!socket_) {
    for (const auto& [number, message] : session_->held())
      position.position += fmt::format(" {} {} {}", number, message.size(), message);
  }
  if (position.position == committed_.position && delivered_.empty() && lost_.empty()) return;

  reader_.read(delivered_, rows_);
  for (const int number : lost_)
    rows_.reject(static_cast<std::uint32_t>(number), "",
                 "never came before the session ended or its numbers were reset, so fills may be missing");
  live_.take(config_.name, {&rows_, 1}, position);
  delivered_.clear();
  lost_.clear();
  committed_ = position;
}

void FixFeed::deliver(int number, const std::string& message) {
  delivered_.emplace_back(number, message);
}

bool FixFeed::is_still_open(std::int64_t then) {
  const auto start = calendar_.start_of(absl::ToUnixSeconds(absl::Now()));
  return start && start == calendar_.start_of(then);
}

/// The number that a message uses is on disk before the other side can see it.
bool FixFeed::send(const std::string& message) {
  try {
    commit();
    socket_->write(message);
    return true;
  } catch (const std::exception& error) {
    last_event_ = error.what();
    hung_up_ = true;
    return false;
  }
}

void FixFeed::tell(const std::string& event) {
  log_info(config_.name + ": " + event);
  // What QuickFIX says as it closes the line is never the cause.
  for (const char* routine : {"Disconnecting", "Received logout", "Sending logout"}) {
    if (event.starts_with(routine)) return;
  }
  last_event_ = event;
}

}  // namespace deltamatch
