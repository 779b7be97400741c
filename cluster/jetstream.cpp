#include "cluster/jetstream.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <nats/nats.h>

#include <atomic>
#include <future>
#include <span>

#include "net/secret.hpp"
#include "net/socket.hpp"
#include "net/url.hpp"

namespace deltamatch {
namespace {

/// A request to a leader that has died is never answered, so this is part of every failover.
constexpr std::int64_t kReplyMilliseconds = 2000;
constexpr std::int64_t kSecond = 1'000'000'000;
/// Room for a message's headers, which count towards the server's limit.
constexpr std::size_t kHeaderBytes = 256;

/// How often a subscription has heard no heartbeat. It is the process's, because the library may report one
/// after its connection has been destroyed.
std::atomic<std::uint64_t> silences = 0;

template <class Object, void (*destroy)(Object*)>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { destroy(it); }
  Object* it = nullptr;
};

/// The library's last error ends with the place in its source.
std::string reason_for(natsStatus status) {
  natsStatus last = NATS_OK;
  const char* text = nats_GetLastError(&last);
  std::string_view reason = text != nullptr && last == status ? text : natsStatus_GetText(status);
  if (const std::size_t end = reason.find("): "); reason.starts_with('(') && end != std::string_view::npos)
    reason.remove_prefix(end + 3);
  return printable(reason.empty() ? natsStatus_GetText(status) : reason);
}

// The library leaves its code at zero when JetStream gave no error, and has no name for that.
constexpr jsErrCode no_stream_error{};  // NOLINT(bugprone-invalid-enum-default-initialization)

void require_ok(natsStatus status, jsErrCode code = no_stream_error) {
  if (status == NATS_OK) return;
  // The library's code for this says that JetStream is off, but an election looks just the same.
  if (status == NATS_NO_RESPONDERS)
    throw NetworkError("NATS: the stream has no leader yet, or JetStream is not enabled");
  const std::string reason = "NATS: " + reason_for(status);
  if (status == NATS_SSL_ERROR || status == NATS_INVALID_ARG || status == NATS_CONNECTION_AUTH_FAILED ||
      status == NATS_SECURE_CONNECTION_WANTED || status == NATS_SECURE_CONNECTION_REQUIRED ||
      code == JSNotEnabledErr || code == JSNotEnabledForAccountErr ||
      code == JSStreamReplicasNotSupportedErr || code == JSStreamNameExistErr)
    throw InputError(reason);
  throw NetworkError(reason);
}

std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
  return pointers;
}

std::vector<std::string> servers_in(const std::string& urls) {
  std::vector<std::string> servers = absl::StrSplit(urls, ',');
  if (urls.find('@') != std::string::npos)
    throw InputError(
        "other users can read a password in a URL: give it in [nats], or as DELTAMATCH_NATS_SECRET");
  for (const std::string& server : servers) {
    const auto url = Url::parse(server);
    if (!is_nats_url(server) || !url || url->host.empty() || !url->path.empty())
      throw InputError(in_quotes(server) + " is not a URL such as nats://127.0.0.1:4222");
  }
  return servers;
}

void set_identity(natsOptions* options, const NatsConfig& config) {
  const std::string secret = read_secret(config.secret_file, "DELTAMATCH_NATS_SECRET");
  if (!config.credentials_file.empty()) {
    read_secret(config.credentials_file, "");
    require_ok(natsOptions_SetUserCredentialsFromFiles(options, config.credentials_file.c_str(), nullptr));
  } else if (!config.user.empty()) {
    require_ok(natsOptions_SetUserInfo(options, config.user.c_str(), secret.c_str()));
  } else if (!secret.empty()) {
    require_ok(natsOptions_SetToken(options, secret.c_str()));
  }
  const auto& [certificate, key, authority] = config.tls;
  if (config.url.find("tls://") != std::string::npos || !certificate.empty() || !authority.empty())
    require_ok(natsOptions_SetSecure(options, true));
  if (!authority.empty()) require_ok(natsOptions_LoadCATrustedCertificates(options, authority.c_str()));
  if (!certificate.empty())
    require_ok(natsOptions_LoadCertificatesChain(options, certificate.c_str(),
                                                 (key.empty() ? certificate : key).c_str()));
}

StreamMessage adopted(natsMsg* message) {
  return {natsMsg_GetSequence(message),
          natsMsg_GetTime(message),
          {natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message))},
          std::shared_ptr<natsMsg>(message, natsMsg_Destroy)};
}

std::optional<StreamMessage> if_found(natsStatus status, natsMsg* message, jsErrCode code) {
  if (code == JSNoMessageFoundErr || code == JSStreamNotFoundErr) return std::nullopt;
  require_ok(status, code);
  return adopted(message);
}

}  // namespace

struct JetStream::Handles {
  Owned<natsConnection, natsConnection_Destroy> connection;
  Owned<jsCtx, jsCtx_Destroy> context;
  std::future<void> last_subscription_ended;
};

JetStream::JetStream(const NatsConfig& config) : handles_(std::make_unique<Handles>()) {
  const std::vector<std::string> servers = servers_in(config.url);
  std::vector<const char*> names = c_strings(servers);
  Owned<natsOptions, natsOptions_Destroy> options;
  require_ok(natsOptions_Create(&options.it));
  require_ok(natsOptions_SetServers(options.it, names.data(), static_cast<int>(names.size())));
  set_identity(options.it, config);
  natsOptions_SetName(options.it, "deltamatch");
  natsOptions_SetMaxReconnect(options.it, -1);
  natsOptions_SetReconnectWait(options.it, 250);
  natsOptions_SetPingInterval(options.it, kReplyMilliseconds);
  natsOptions_SetWriteDeadline(options.it, 5 * kReplyMilliseconds);
  natsOptions_SetFailRequestsOnDisconnect(options.it, true);
  natsOptions_SetSendAsap(options.it, true);
  // Whoever waits hears of any other fault.
  const auto on_fault = [](natsConnection*, natsSubscription*, natsStatus status, void*) {
    if (status == NATS_MISSED_HEARTBEAT) ++silences;
  };
  natsOptions_SetErrorHandler(options.it, on_fault, nullptr);
  if (const natsStatus status = natsConnection_Connect(&handles_->connection.it, options.it);
      status != NATS_OK)
    throw InputError(fmt::format("cannot connect to {}: {}", printable(config.url), reason_for(status)));

  jsOptions usual;
  jsOptions_Init(&usual);
  usual.Wait = kReplyMilliseconds;
  require_ok(natsConnection_JetStream(&handles_->context.it, handles_->connection.it, &usual));
  largest_message_ =
      static_cast<std::size_t>(natsConnection_GetMaxPayload(handles_->connection.it)) - kHeaderBytes;
}

JetStream::~JetStream() = default;

void JetStream::add_stream(const StreamPlan& plan) {
  jsStreamConfig stream;
  jsStreamConfig_Init(&stream);
  std::vector<const char*> subjects = c_strings(plan.subjects);
  stream.Name = plan.name.c_str();
  stream.Description = plan.description.c_str();
  stream.Subjects = subjects.data();
  stream.SubjectsLen = static_cast<int>(subjects.size());
  stream.Replicas = plan.replicas;
  stream.MaxAge = plan.keep.count();
  stream.Storage = js_FileStorage;
  // A full stream must refuse new trades, not drop old ones. A hole in its middle could not even be seen.
  stream.Discard = js_DiscardNew;
  stream.DenyDelete = stream.DenyPurge = true;
  jsErrCode code = no_stream_error;
  const natsStatus status = js_AddStream(nullptr, handles_->context.it, &stream, nullptr, &code);
  require_ok(status, code);
}

void JetStream::set_subjects(const std::string& stream, const std::vector<std::string>& subjects) {
  Owned<jsStreamInfo, jsStreamInfo_Destroy> info;
  require_ok(js_GetStreamInfo(&info.it, handles_->context.it, stream.c_str(), nullptr, nullptr));
  jsStreamConfig config = *info.it->Config;
  if (std::ranges::equal(subjects, std::span(config.Subjects, static_cast<std::size_t>(config.SubjectsLen))))
    return;
  std::vector<const char*> names = c_strings(subjects);
  config.Subjects = names.data();
  config.SubjectsLen = static_cast<int>(names.size());
  require_ok(js_UpdateStream(nullptr, handles_->context.it, &config, nullptr, nullptr));
}

std::map<std::string, std::uint64_t> JetStream::count_messages(const std::string& stream) {
  jsOptions options;
  jsOptions_Init(&options);
  options.Stream.Info.SubjectsFilter = ">";
  Owned<jsStreamInfo, jsStreamInfo_Destroy> info;
  require_ok(js_GetStreamInfo(&info.it, handles_->context.it, stream.c_str(), &options, nullptr));
  std::map<std::string, std::uint64_t> counts;
  if (const jsStreamStateSubjects* found = info.it->State.Subjects) {
    for (const jsStreamStateSubject& one : std::span(found->List, static_cast<std::size_t>(found->Count)))
      counts[one.Subject] = one.Msgs;
  }
  return counts;
}

std::optional<StreamState> JetStream::state(const std::string& stream) {
  Owned<jsStreamInfo, jsStreamInfo_Destroy> info;
  jsErrCode code = no_stream_error;
  const natsStatus status = js_GetStreamInfo(&info.it, handles_->context.it, stream.c_str(), nullptr, &code);
  if (code == JSStreamNotFoundErr) return std::nullopt;
  require_ok(status, code);
  const jsStreamConfig& config = *info.it->Config;
  const jsStreamState& state = info.it->State;
  return StreamState{config.Description != nullptr ? config.Description : "",
                     static_cast<unsigned>(config.Replicas),
                     std::chrono::nanoseconds(config.MaxAge),
                     state.FirstSeq,
                     state.LastSeq,
                     state.LastTime};
}

std::optional<StreamMessage> JetStream::message(const std::string& stream, std::uint64_t seq) {
  natsMsg* found = nullptr;
  jsErrCode code = no_stream_error;
  const natsStatus status = js_GetMsg(&found, handles_->context.it, stream.c_str(), seq, nullptr, &code);
  return if_found(status, found, code);
}

std::optional<StreamMessage> JetStream::last_message(const std::string& stream, const std::string& subject) {
  natsMsg* found = nullptr;
  jsErrCode code = no_stream_error;
  const natsStatus status =
      js_GetLastMsg(&found, handles_->context.it, stream.c_str(), subject.c_str(), nullptr, &code);
  return if_found(status, found, code);
}

std::uint64_t JetStream::publish(const std::string& subject, std::string_view bytes, const std::string& id) {
  // The library would keep it, and might send it long after a later try had been acknowledged.
  if (natsConnection_Status(handles_->connection.it) != NATS_CONN_STATUS_CONNECTED)
    throw NetworkError("NATS: no server answers");
  jsPubOptions options;
  jsPubOptions_Init(&options);
  options.MsgId = id.c_str();
  Owned<jsPubAck, jsPubAck_Destroy> receipt;
  jsErrCode code = no_stream_error;
  const natsStatus status = js_Publish(&receipt.it, handles_->context.it, subject.c_str(), bytes.data(),
                                       static_cast<int>(bytes.size()), &options, &code);
  require_ok(status, code);
  return receipt.it->Sequence;
}

struct JetStream::Subscription::Handle : Owned<natsSubscription, natsSubscription_Destroy> {
  JetStream::Handles* owner = nullptr;
};

/// The consumer keeps nothing that matters: the worker's store has the position.
JetStream::Subscription::Subscription(JetStream& jetstream, const std::string& stream,
                                      const std::string& subject, std::uint64_t first_seq)
    : handle_(std::make_unique<Handle>()), silences_before_(silences) {
  handle_->owner = jetstream.handles_.get();
  jsSubOptions options;
  jsSubOptions_Init(&options);
  options.Stream = stream.c_str();
  jsConsumerConfig& consumer = options.Config;
  consumer.DeliverPolicy = js_DeliverByStartSequence;
  consumer.OptStartSeq = first_seq;
  consumer.AckPolicy = js_AckNone;
  consumer.FlowControl = true;
  consumer.Heartbeat = kSecond / 2;
  consumer.Replicas = 1;
  consumer.MemoryStorage = true;
  jsErrCode code = no_stream_error;
  const natsStatus status = js_SubscribeSync(&handle_->it, jetstream.handles_->context.it, subject.c_str(),
                                             nullptr, &options, &code);
  require_ok(status, code);
}

/// In libnats 3.4 the thread that reads the socket can still hold a subscription that is being destroyed, and
/// then hangs on its freed lock. So it is freed only after a round trip, which that thread serves. During an
/// election that takes seconds, which the next subscription need not wait for.
JetStream::Subscription::~Subscription() {
  Handles& owner = *handle_->owner;
  owner.last_subscription_ended = std::async(
      std::launch::async, [handle = std::move(handle_), connection = owner.connection.it]() mutable {
        natsSubscription_Unsubscribe(handle->it);
        natsConnection_FlushTimeout(connection, kReplyMilliseconds);
        handle.reset();
      });
}

std::optional<StreamMessage> JetStream::Subscription::next(std::chrono::milliseconds patience) {
  natsMsg* received = nullptr;
  const natsStatus status = natsSubscription_NextMsg(&received, handle_->it, patience.count());
  if (status == NATS_TIMEOUT && patience.count() > 0 && silences != silences_before_)
    throw NetworkError("NATS: the stream has gone silent");
  if (status == NATS_TIMEOUT) return std::nullopt;
  require_ok(status);
  StreamMessage message = adopted(received);
  Owned<jsMsgMetaData, jsMsgMetaData_Destroy> about;
  require_ok(natsMsg_GetMetaData(&about.it, received));
  if (about.it->Sequence.Consumer != ++delivered_) throw NetworkError("NATS: a message was lost on its way");
  message.seq = about.it->Sequence.Stream;
  message.time = about.it->Timestamp;
  return message;
}

}  // namespace deltamatch
