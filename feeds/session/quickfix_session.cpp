#include "feeds/session/quickfix_session.hpp"

#include <quickfix/Application.h>
#include <quickfix/Parser.h>
#include <quickfix/Session.h>
#include <quickfix/SessionFactory.h>
#include <quickfix/SessionSettings.h>

#include <map>
#include <numeric>
#include <stdexcept>

namespace deltamatch {
namespace {

constexpr std::size_t kMostMessageBytes = std::size_t{1} << 20;
/// Of the messages that wait for a gap before them to be filled.
constexpr std::size_t kMostHeldBytes = std::size_t{256} << 20;

/// The first field with this tag, which for a header's tags is the header's.
std::string field(const std::string& message, int tag) {
  const std::string lead = '\x01' + std::to_string(tag) + '=';
  const std::size_t at = message.find(lead);
  if (at == std::string::npos || at > message.find("\x01"
                                                   "213="))
    return {};
  const std::size_t start = at + lead.size();
  return message.substr(start, message.find('\x01', start) - start);
}

bool has_right_checksum(const std::string& message) {
  const std::size_t summed = message.rfind(
                                 "\x01"
                                 "10=") +
                             1;
  const unsigned sum = std::accumulate(message.begin(), message.begin() + static_cast<std::ptrdiff_t>(summed),
                                       0U, [](unsigned so_far, unsigned char byte) { return so_far + byte; });
  return message.substr(summed) == "10=" + std::to_string(1000 + sum % 256).substr(1) + '\x01';
}

std::string clock_text(int second) {
  return FIX::UtcTimeOnlyConvertor::convert(FIX::UtcTimeOnly(second / 3600, second / 60 % 60, second % 60));
}

FIX::Dictionary dictionary_of(const SessionSettings& settings) {
  FIX::Dictionary given;
  given.setString(FIX::CONNECTION_TYPE, "initiator");
  given.setBool(FIX::USE_DATA_DICTIONARY, false);
  // A drop copy's reader sends nothing that is worth sending again, so every resend is a gap fill.
  given.setBool(FIX::PERSIST_MESSAGES, false);
  // A fill is no less real for a clock that is off, or a backlog.
  given.setBool(FIX::CHECK_LATENCY, false);
  given.setBool(FIX::RESET_ON_LOGON, settings.reset_on_logon);
  given.setInt(FIX::HEARTBTINT, settings.heartbeat_seconds);
  given.setString(FIX::START_TIME, clock_text(settings.start_second));
  given.setString(FIX::END_TIME, clock_text(settings.end_second));
  if (!settings.start_day.empty()) {
    given.setString(FIX::START_DAY, settings.start_day);
    given.setString(FIX::END_DAY, settings.end_day);
  }
  return given;
}

class OneStore final : public FIX::MessageStoreFactory {
 public:
  FIX::MessageStore* create(const FIX::SessionID& /*session*/) override { return &store; }
  void destroy(FIX::MessageStore* /*store*/) override {}

  FIX::MemoryStore store;
};

class Events final : public FIX::LogFactory, FIX::NullLog {
 public:
  explicit Events(QuickFixSession::Line& line) : line_(line) {}

  FIX::Log* create() override { return this; }
  FIX::Log* create(const FIX::SessionID& /*session*/) override { return this; }
  void destroy(FIX::Log* /*log*/) override {}
  void onEvent(const std::string& event) override { line_.tell(event); }

 private:
  QuickFixSession::Line& line_;
};

}  // namespace

class QuickFixSession::Parts final : public FIX::NullApplication, public FIX::Responder {
 public:
  Parts(const SessionSettings& settings, const SessionNumbers& numbers, Line& line)
      : settings_(settings), line_(line), events_(line) {
    store().setNextTargetMsgSeqNum(numbers.incoming);
    store().setNextSenderMsgSeqNum(numbers.outgoing);
    if (numbers.began != 0)
      store().setCreationTime(FIX::UtcTimeStamp(static_cast<std::time_t>(numbers.began)));
    try {
      session.reset(factory_.create({settings.begin_string, settings.sender, settings.target},
                                    dictionary_of(settings)));
    } catch (const FIX::ConfigError& error) {
      throw std::invalid_argument(error.what());
    }
  }

  FIX::MemoryStore& store() { return stores_.store; }

  void start_line() {
    parser_ = {};
    unparsed_ = held_bytes_ = 0;
    held_.clear();
    is_connected_ = true;
    session->setResponder(this);
  }

  void receive(const char* bytes, std::size_t size) {
    parser_.addToStream(bytes, size);
    unparsed_ += size;
    for (std::string message; is_connected_;) {
      try {
        if (!parser_.readFixMessage(message)) break;
        unparsed_ = 0;
        take(message);
      } catch (const FIX::Exception& error) {
        // The protocol's answer is to ignore it: the gap that it leaves is asked for again.
        line_.tell(std::string("ignored a garbled message: ") + error.what());
      }
      deliver_passed();
    }
    if (unparsed_ <= kMostMessageBytes && held_bytes_ <= kMostHeldBytes) return;
    line_.tell(unparsed_ > kMostMessageBytes ? "a message is over 1 MiB long"
                                             : "256 MiB of messages wait on a gap");
    session->disconnect();
  }

  /// Not QuickFIX's callback but its number decides, because a gap fill may pass over a message that did
  /// arrive.
  void deliver_passed() {
    for (; !held_.empty() && held_.begin()->first < store().getNextTargetMsgSeqNum();
         held_.erase(held_.begin())) {
      held_bytes_ -= held_.begin()->second.size();
      line_.deliver(held_.begin()->first, held_.begin()->second);
    }
  }

  int gap() { return held_.empty() ? 0 : store().getNextTargetMsgSeqNum(); }

 private:
  void abandon_gap() {
    line_.report_lost(gap());
    for (const auto& held : held_) line_.deliver(held.first, held.second);
    held_.clear();
    held_bytes_ = 0;
  }

  /// With no dictionary QuickFIX rejects repeating groups, so of an application message it sees only the
  /// header.
  void take(const std::string& message) {
    const std::string type = field(message, FIX::FIELD::MsgType);
    if (FIX::Message::isAdminMsgType(type)) {
      if (type == FIX::MsgType_Logout || type == FIX::MsgType_Reject)
        line_.tell("the other side says: " + field(message, FIX::FIELD::Text));
      const int expected = store().getNextTargetMsgSeqNum();
      const bool abandons_gap =
          gap() != 0 && type == FIX::MsgType_Logon && field(message, FIX::FIELD::ResetSeqNumFlag) == "Y";
      if (abandons_gap) abandon_gap();
      session->next(message, FIX::UtcTimeStamp());
      // QuickFIX keeps the old messages queued under their numbers until the line drops.
      if (abandons_gap) session->disconnect();
      if (type == FIX::MsgType_SequenceReset && field(message, FIX::FIELD::GapFillFlag) != "Y" &&
          store().getNextTargetMsgSeqNum() > expected + 1)
        line_.report_lost(expected);
      return;
    }
    if (!has_right_checksum(message)) throw FIX::InvalidMessage("its checksum is wrong");
    FIX::Message header_only;
    FIX::Header& header = header_only.getHeader();
    header.setField(FIX::BeginString(message.substr(2, message.find('\x01') - 2)));
    using namespace FIX::FIELD;
    for (const int tag :
         {MsgType, SenderCompID, TargetCompID, MsgSeqNum, PossDupFlag, SendingTime, OrigSendingTime}) {
      const std::string value = field(message, tag);
      if (!value.empty()) header.setField(tag, value);
    }
    const int number = FIX::IntConvertor::convert(field(message, MsgSeqNum));
    const bool is_ours =
        field(message, SenderCompID) == settings_.target && field(message, TargetCompID) == settings_.sender;
    if (is_ours && session->isLoggedOn() && number >= store().getNextTargetMsgSeqNum() &&
        held_.emplace(number, message).second)
      held_bytes_ += message.size();
    session->next(header_only, FIX::UtcTimeStamp());
  }

  void toAdmin(FIX::Message& message, const FIX::SessionID& /*session*/) override {
    if (message.getHeader().getField(FIX::FIELD::MsgType) != FIX::MsgType_Logon) return;
    if (!settings_.username.empty()) message.setField(FIX::Username(settings_.username));
    if (!settings_.password.empty()) message.setField(FIX::Password(settings_.password));
  }

  bool send(const std::string& message) override { return line_.send(message); }
  void disconnect() override {
    deliver_passed();
    if (gap() != 0 && settings_.reset_on_logon) abandon_gap();
    is_connected_ = false;
    line_.hang_up();
  }

  const SessionSettings settings_;
  Line& line_;
  OneStore stores_;
  Events events_;
  FIX::SessionFactory factory_{*this, stores_, &events_};
  FIX::Parser parser_;
  std::size_t unparsed_ = 0;
  std::map<int, std::string> held_;
  std::size_t held_bytes_ = 0;
  bool is_connected_ = false;

 public:
  std::unique_ptr<FIX::Session> session;
};

QuickFixSession::QuickFixSession(const SessionSettings& settings, const SessionNumbers& numbers, Line& line)
    : parts_(std::make_unique<Parts>(settings, numbers, line)) {}

QuickFixSession::~QuickFixSession() = default;

bool QuickFixSession::is_in_hours() {
  return parts_->session->isSessionTime(FIX::UtcTimeStamp());
}

bool QuickFixSession::is_logged_on() {
  return parts_->session->isLoggedOn();
}

int QuickFixSession::gap() {
  return parts_->gap();
}

void QuickFixSession::connected() {
  parts_->start_line();
}

void QuickFixSession::disconnected() {
  parts_->session->disconnect();
}

void QuickFixSession::receive(const char* bytes, std::size_t size) {
  parts_->receive(bytes, size);
}

void QuickFixSession::tick() {
  parts_->session->next();
}

void QuickFixSession::log_out() {
  parts_->session->logout();
}

SessionNumbers QuickFixSession::numbers() {
  parts_->deliver_passed();
  const FIX::MemoryStore& store = parts_->store();
  return {store.getNextTargetMsgSeqNum(), store.getNextSenderMsgSeqNum(), store.getCreationTime().getTimeT()};
}

}  // namespace deltamatch
