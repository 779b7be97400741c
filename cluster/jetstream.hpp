#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/nats_config.hpp"

/// What the cluster needs of NATS. A failure that may pass is a `NetworkError`, and one that will not is an
/// `InputError`.
namespace deltamatch {

struct StreamMessage {
  std::uint64_t seq = 0;
  /// In nanoseconds, and the same on every replica.
  std::int64_t time = 0;
  std::string_view bytes;
  std::shared_ptr<void> owner;
};

struct StreamPlan {
  std::string name;
  std::vector<std::string> subjects;
  std::string description;
  unsigned replicas = 1;
  /// Zero is for ever.
  std::chrono::nanoseconds keep{};
};

struct StreamState {
  std::string description;
  unsigned replicas = 1;
  std::chrono::nanoseconds keep{};
  /// The first is past the last if all are gone, and both are 0 if there never were any.
  std::uint64_t first_seq = 0;
  std::uint64_t last_seq = 0;
  std::int64_t last_time = 0;
};

/// A connection that moves to another server by itself. Any thread may call it.
class JetStream {
 public:
  explicit JetStream(const NatsConfig& config);
  ~JetStream();

  void add_stream(const StreamPlan& plan);
  /// Has the stream take these subjects and no others.
  void set_subjects(const std::string& stream, const std::vector<std::string>& subjects);
  /// How many messages the stream holds, by subject.
  std::map<std::string, std::uint64_t> count_messages(const std::string& stream);
  std::optional<StreamState> state(const std::string& stream);
  std::optional<StreamMessage> message(const std::string& stream, std::uint64_t seq);
  std::optional<StreamMessage> last_message(const std::string& stream, const std::string& subject);

  /// Returns its seq once a majority of the replicas have it. One that is sent again with the same `id`
  /// within two minutes is stored once.
  std::uint64_t publish(const std::string& subject, std::string_view bytes, const std::string& id);
  [[nodiscard]] std::size_t largest_message() const { return largest_message_; }

  /// A subject's messages in order, none left out. After a `NetworkError` it is of no more use.
  class Subscription {
   public:
    Subscription(JetStream& jetstream, const std::string& stream, const std::string& subject,
                 std::uint64_t first_seq);
    ~Subscription();
    std::optional<StreamMessage> next(std::chrono::milliseconds patience);

   private:
    struct Handle;
    std::unique_ptr<Handle> handle_;
    std::uint64_t silences_before_;
    std::uint64_t delivered_ = 0;
  };

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
  std::size_t largest_message_ = 0;
};

}  // namespace deltamatch
