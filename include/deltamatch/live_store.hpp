#pragma once

#include "deltamatch/breaks.hpp"
#include "deltamatch/rows.hpp"
#include "deltamatch/snapshot.hpp"

/// A store that runs beside its consumers. These classes are in `deltamatch::live`, and any thread may call
/// them.
namespace deltamatch {

class LiveWriter;

/// All of it is on disk.
struct LiveStatus {
  Seq version = 0;
  Seq sealed_version = 0;
  Seq oldest_version = 0;
  std::uint64_t unmatched = 0;
  std::uint64_t unmatched_closes = 0;
  std::uint64_t pending = 0;
  std::uint64_t statements_pending = 0;
  std::uint64_t rejects = 0;
  std::uint64_t breaks = 0;
  /// Books matched again from an earlier state, since the store was opened.
  std::uint64_t reloads = 0;
  /// When the first row since the last roll was committed.
  std::optional<Time> day_began;
};

/// The sizes of the two tables at one moment of the day.
struct Sample {
  Time time;
  std::uint64_t daily;
  std::uint64_t unmatched;
};

/// Called on the thread that is writing, so none may write or wait. Any may be empty.
struct LiveObserver {
  /// The status has moved on.
  std::function<void()> published{};
  std::function<void(std::string_view)> warned{};
  /// The store has failed, and every write will throw until it is opened again.
  std::function<void()> failed{};
};

/// One batch.
struct Booking {
  /// What becomes of it if some rows cannot be booked: none is; the others are; or the others are, and those
  /// go to the `rejects` table, since there is nobody to tell.
  enum class OnReject : std::uint8_t { kRefuseAll, kTell, kKeep };

  std::span<Rows> rows{};
  OnReject on_reject = OnReject::kKeep;
  std::optional<SourcePosition> position{};
  /// Its commit time, for a store whose times come from a stream.
  std::optional<Time> time{};
  /// If empty, the store's own.
  std::string author{};
  /// Filled by booking it. It takes over the rows' own rejects.
  Receipt receipt{};
};

class LiveStore {
 public:
  LiveStore(const std::filesystem::path& folder, StoreOptions options, LiveObserver observer = {});
  ~LiveStore();

  /// Returns once all are on disk. They share one sync, and each is published by itself.
  void book(std::span<Booking> batches);
  /// For one partition of several, before anything is booked: rows of other accounts are rejected.
  void keep_to(std::function<bool(std::string_view account)> has_account);

  /// Each returns the version after it. Writes go on while a roll seals the day, unless it has a stream's
  /// `time`.
  Seq roll(std::optional<Time> time = {});
  Seq reload(const std::string& account);
  /// With a `position` it takes a version even if nothing goes, so that doing it again after a crash ends the
  /// same.
  Vacuumed vacuum(std::optional<Time> time = {}, const std::optional<SourcePosition>& position = {});
  void checkpoint();
  /// Takes the settings that can change, or else says why not. Without `must_fit` the books are not checked.
  std::string adopt(const StoreOptions& options, bool must_fit = true);

  [[nodiscard]] const std::filesystem::path& folder() const;
  [[nodiscard]] const std::string& id() const;
  [[nodiscard]] LiveStatus status() const;
  [[nodiscard]] Settings settings() const;
  [[nodiscard]] SourcePositions positions() const;
  /// Up to a thousand, since the last roll.
  [[nodiscard]] std::vector<Sample> activity() const;
  /// Empty unless the store has failed.
  [[nodiscard]] std::string failure() const;

 private:
  friend class BreakDesk;
  friend class LiveReader;
  std::unique_ptr<LiveWriter> writer_;
};

}  // namespace deltamatch
