#include "server/sessions/quickfix_session.hpp"

#include <quickfix/Application.h>
#include <quickfix/Parser.h>
#include <quickfix/Session.h>

#include <functional>
#include <numeric>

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

/// QuickFIX knows no time zone but the machine's. So it is given hours with no break, and `Numbers` tells it
/// when a session is over.
FIX::TimeRange all_hours() {
  return {FIX::UtcTimeOnly(0, 0, 0, 1, 9), FIX::UtcTimeOnly(0, 0, 0)};
}

class Numbers final : public FIX::MemoryStore, public FIX::MessageStoreFactory {
 public:
  explicit Numbers(QuickFixSession::Line& line) : line_(line) {}

  std::int64_t began() const { return MemoryStore::getCreationTime().getTimeT(); }
  /// QuickFIX starts the numbers again if they are from an earlier session: a time just ahead never is.
  FIX::UtcTimeStamp getCreationTime() const noexcept override {
    return FIX::UtcTimeStamp(line_.is_still_open(began()) ? std::time(nullptr) + 60 : std::time_t{0});
  }

  FIX::MessageStore* create(const FIX::SessionID& /*session*/) override { return this; }
  void destroy(FIX::MessageStore* /*store*/) override {}

  void incrNextTargetMsgSeqNum() noexcept override {
    if (!is_out_of_turn) MemoryStore::incrNextTargetMsgSeqNum();
  }
  void reset() noexcept override {
    before_reset();
    MemoryStore::reset();
  }

  /// Set while QuickFIX has a message that is not the next. It counts a Logout or a Reject whatever its
  /// number, which would pass over a message that is missing.
  bool is_out_of_turn = false;
  std::function<void()> before_reset;

 private:
  QuickFixSession::Line& line_;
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
  Parts(const SessionSettings& settings, const SessionNumbers& numbers, Held waiting, Line& line)
      : settings_(settings),
        line_(line),
        numbers_(line),
        events_(line),
        held(std::move(waiting)),
        highest_seen(numbers.highest_seen) {
    for (const auto& message : held) held_bytes_ += message.second.size();
    numbers_.before_reset = [this] { abandon_gap(); };
    store().setNextTargetMsgSeqNum(numbers.incoming);
    store().setNextSenderMsgSeqNum(numbers.outgoing);
    if (numbers.began != 0)
      store().setCreationTime(FIX::UtcTimeStamp(static_cast<std::time_t>(numbers.began)));
    session = std::make_unique<FIX::Session>(
        *this, numbers_, FIX::SessionID(settings.begin_string, settings.sender, settings.target),
        FIX::DataDictionaryProvider(), all_hours(), settings.heartbeat_seconds, &events_);
    session->setSenderDefaultApplVerID(settings.application_version);
    // A drop copy's reader sends nothing that is worth sending again, so every resend is a gap fill.
    session->setPersistMessages(false);
    // A fill is no less real for a clock that is off, or a backlog.
    session->setCheckLatency(false);
    session->setResetOnLogon(settings.reset_on_logon);
  }

  Numbers& store() { return numbers_; }

  void start_line() {
    parser_ = {};
    unparsed_ = 0;
    chunk_end_ = 0;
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
      numbers_.is_out_of_turn = false;
      deliver_passed();
      ask_for_next_chunk();
    }
    if (unparsed_ <= kMostMessageBytes && held_bytes_ <= kMostHeldBytes) return;
    line_.tell(unparsed_ > kMostMessageBytes ? "a message is over 1 MiB long"
                                             : "256 MiB of messages wait on a gap");
    if (held_bytes_ > kMostHeldBytes) forget_held();
    session->disconnect();
  }

  /// Not QuickFIX's callback but its number decides, because a gap fill may pass over a message that did
  /// arrive.
  void deliver_passed() {
    for (; !held.empty() && held.begin()->first < store().getNextTargetMsgSeqNum();
         held.erase(held.begin())) {
      held_bytes_ -= held.begin()->second.size();
      line_.deliver(held.begin()->first, held.begin()->second);
    }
  }

  int gap() {
    return store().getNextTargetMsgSeqNum() <= highest_seen ? store().getNextTargetMsgSeqNum() : 0;
  }

 private:
  /// QuickFIX asks once for a whole gap, and then waits for all of it.
  void ask_for_next_chunk() {
    if (chunk_end_ == 0 || store().getNextTargetMsgSeqNum() <= chunk_end_) return;
    if (gap() == 0 || !session->isLoggedOn()) {
      chunk_end_ = 0;
      return;
    }
    FIX::Message request;
    request.getHeader().setField(FIX::MsgType(FIX::MsgType_ResendRequest));
    request.setField(FIX::BeginSeqNo(gap()));
    session->send(request);
  }

  void limit_to_chunk(FIX::Message& request) {
    const int first = store().getNextTargetMsgSeqNum();
    const int missing = std::max(highest_seen, number_in_hand_) - first + 1;
    if (chunk_end_ == 0 && missing <= settings_.resend_chunk) return;
    chunk_end_ = first + std::min(missing, settings_.resend_chunk) - 1;
    request.setField(FIX::EndSeqNo(chunk_end_));
  }

  void forget_held() {
    held.clear();
    held_bytes_ = 0;
  }

  /// Once the numbers start again, nothing from before can be asked for.
  void abandon_gap() {
    deliver_passed();
    if (gap() != 0) line_.report_lost(gap());
    for (const auto& message : held) line_.deliver(message.first, message.second);
    forget_held();
    highest_seen = chunk_end_ = 0;
  }

  bool is_from_other_side(const std::string& message) const {
    return field(message, FIX::FIELD::SenderCompID) == settings_.target &&
           field(message, FIX::FIELD::TargetCompID) == settings_.sender;
  }

  void take_admin(const std::string& message, const std::string& type, int number) {
    if (type == FIX::MsgType_Logout || type == FIX::MsgType_Reject)
      line_.tell("the other side says: " + field(message, FIX::FIELD::Text));
    const int expected = store().getNextTargetMsgSeqNum();
    const bool is_logon = type == FIX::MsgType_Logon;
    const bool sets_number =
        type == FIX::MsgType_SequenceReset && field(message, FIX::FIELD::GapFillFlag) != "Y";
    const bool abandons_gap =
        gap() != 0 && session->isLoggedOn() && is_logon && field(message, FIX::FIELD::ResetSeqNumFlag) == "Y";
    numbers_.is_out_of_turn = number != expected && !is_logon && !sets_number;
    // Before, in case it ends the line; and for a logon after, since that may start the numbers again.
    if (!sets_number && !is_logon) note_seen(message, number);
    session->next(message, FIX::UtcTimeStamp());
    if (is_logon) note_seen(message, number);
    // QuickFIX keeps the old messages queued under their numbers until the line drops.
    if (abandons_gap) session->disconnect();
    if (sets_number && store().getNextTargetMsgSeqNum() > expected + 1) line_.report_lost(expected);
  }

  /// Returns whether the message is this session's.
  bool note_seen(const std::string& message, int number) {
    if (!session->isLoggedOn() || !is_from_other_side(message)) return false;
    highest_seen = std::max(highest_seen, number);
    return true;
  }

  /// With no dictionary QuickFIX rejects repeating groups, so of an application message it sees only the
  /// header.
  void take(const std::string& message) {
    const std::string type = field(message, FIX::FIELD::MsgType);
    const int number = FIX::IntConvertor::convert(field(message, FIX::FIELD::MsgSeqNum));
    if (!has_right_checksum(message)) throw FIX::InvalidMessage("its checksum is wrong");
    number_in_hand_ = number;
    if (FIX::Message::isAdminMsgType(type)) return take_admin(message, type, number);
    FIX::Message header_only;
    FIX::Header& header = header_only.getHeader();
    header.setField(FIX::BeginString(message.substr(2, message.find('\x01') - 2)));
    using namespace FIX::FIELD;
    for (const int tag :
         {MsgType, SenderCompID, TargetCompID, MsgSeqNum, PossDupFlag, SendingTime, OrigSendingTime}) {
      const std::string value = field(message, tag);
      if (!value.empty()) header.setField(tag, value);
    }
    numbers_.is_out_of_turn = number != store().getNextTargetMsgSeqNum();
    if (note_seen(message, number) && number >= store().getNextTargetMsgSeqNum() &&
        held.emplace(number, message).second)
      held_bytes_ += message.size();
    session->next(header_only, FIX::UtcTimeStamp());
  }

  void toAdmin(FIX::Message& message, const FIX::SessionID& /*session*/) override {
    for (const auto& id : settings_.header_fields) message.getHeader().setField(id.first, id.second);
    const std::string type = message.getHeader().getField(FIX::FIELD::MsgType);
    if (type == FIX::MsgType_ResendRequest) limit_to_chunk(message);
    if (type != FIX::MsgType_Logon) return;
    for (const auto& given : settings_.logon_fields) {
      if (given.first == FIX::FIELD::RawData)
        message.setField(FIX::RawDataLength(static_cast<int>(given.second.size())));
      FIX::FieldMap& part = FIX::Message::isHeaderField(given.first)
                                ? static_cast<FIX::FieldMap&>(message.getHeader())
                                : message;
      part.setField(given.first, given.second);
    }
  }

  bool send(const std::string& message) override { return line_.send(message); }
  void disconnect() override {
    settings_.reset_on_logon ? abandon_gap() : deliver_passed();
    is_connected_ = false;
    line_.hang_up();
  }

  const SessionSettings settings_;
  Line& line_;
  Numbers numbers_;
  Events events_;
  FIX::Parser parser_;
  std::size_t unparsed_ = 0;
  std::size_t held_bytes_ = 0;
  int number_in_hand_ = 0;
  /// The last message that was asked for, while a gap is being filled in chunks; or 0.
  int chunk_end_ = 0;
  bool is_connected_ = false;

 public:
  Held held;
  int highest_seen;
  std::unique_ptr<FIX::Session> session;
};

QuickFixSession::QuickFixSession(const SessionSettings& settings, const SessionNumbers& numbers, Held held,
                                 Line& line)
    : parts_(std::make_unique<Parts>(settings, numbers, std::move(held), line)) {}

QuickFixSession::~QuickFixSession() = default;

bool QuickFixSession::is_logged_on() {
  return parts_->session->isLoggedOn();
}

int QuickFixSession::gap() {
  return parts_->gap();
}

const QuickFixSession::Held& QuickFixSession::held() {
  return parts_->held;
}

/// This is the one call of QuickFIX's that looks at the hours and does nothing else.
void QuickFixSession::check_hours() {
  if (gap() != 0) parts_->session->setResponder(nullptr);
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
  const Numbers& store = parts_->store();
  return {store.getNextTargetMsgSeqNum(), store.getNextSenderMsgSeqNum(), store.began(),
          parts_->highest_seen};
}

}  // namespace deltamatch
