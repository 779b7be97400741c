#pragma once

#include "cluster/jetstream.hpp"
#include "cluster/message.hpp"
#include "deltamatch/live_store.hpp"

namespace deltamatch {

/// Books a partition's messages. What it does depends on them alone, never on this machine's settings or
/// clock, or on how they are grouped: that is what keeps twins the same.
class StreamBooker {
 public:
  /// Puts batches into the store, for a caller that wants to know of them.
  using Book = std::function<void(std::span<Booking>)>;

  StreamBooker(LiveStore& store, Book book_batches) : store_(store), book_(std::move(book_batches)) {}

  /// What became of an order or a statement.
  struct Outcome {
    Receipt receipt{};
    std::optional<BreakDesk::Refused> refusal{};
  };
  struct Booked {
    /// Of the last vacuum among them.
    std::optional<Vacuumed> vacuumed;
    /// By their messages' seq.
    std::map<std::uint64_t, Outcome> outcomes;
  };

  /// Each is committed with its position, and batches that come together share one sync.
  Booked book(std::span<const StreamMessage> messages);

 private:
  /// A batch's rows, or the reason why there are none, go to the runs after `used_`.
  Message read(const StreamMessage& message);
  void read_text(std::string_view bytes, const std::string& name);
  void reject(const StreamMessage& message, const std::string& reason);
  Rows& next_run();
  /// The runs after theirs are then the first.
  void commit_batches();
  Outcome reconcile(Message& message, Booking statement);

  LiveStore& store_;
  const Book book_;
  const Reading reading_;
  std::vector<Rows> runs_;
  std::size_t used_ = 0;
  /// Each with the end of its runs, which may move until they are booked.
  std::vector<Booking> batches_;
  std::vector<std::size_t> batch_ends_;
};

}  // namespace deltamatch
