#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "deltamatch/engine.hpp"

namespace deltamatch {

class FileSystem;
class Writer;

/// A store that cannot be opened, read or written, or a question that it cannot answer. It names the place.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What is left unset is as the store remembers it.
struct StoreOptions {
  /// Fixed when the store is made; a later value that differs is an error.
  std::optional<Method> method{};
  std::map<std::string, Method, std::less<>> account_methods{};
  /// Patterns can be added later, but not changed.
  std::map<std::string, Decimal, std::less<>> multipliers{};

  /// Whether a row with an attribute that the table does not yet have is rejected. At first, no.
  std::optional<bool> strict{};
  /// How long versions stay reachable, and then how long their files are set aside. At first, 30 and 7.
  std::optional<std::chrono::days> retention{};
  std::optional<std::chrono::days> set_aside{};

  /// Whether to make the store if there is none.
  bool create = true;
  /// Gives commit times; the system's if empty.
  std::function<Time()> clock{};
  /// For a cluster's worker: names the partition whose store this is. No other writer can open it.
  std::string partition{};
  /// For the project's own tests.
  FileSystem* files = nullptr;
  /// Who is named as having written each version.
  std::string author{};
};

/// A century, which nanoseconds can still count back.
constexpr std::int64_t kMostDaysKept = 36'500;

/// Makes `remembered` what a store made with it would remember after being opened with `given`, with nothing
/// left unset. Returns whether `given` changed anything, and throws a `StoreError` if the two conflict.
bool merge_options(StoreOptions& remembered, const StoreOptions& given);

/// How far a source has been read, committed together with the batch that it led to.
struct SourcePosition {
  std::string source;
  /// A file offset, a stream sequence or the like, in any form. Empty text forgets the source.
  std::string position;
};

using SourcePositions = std::map<std::string, std::string>;

struct Vacuumed {
  /// File names.
  std::vector<std::string> set_aside;
  std::vector<std::string> deleted;
  Seq oldest_version = 0;
};

/// A Daily Table in a directory, opened by its one writer. Any thread may call it, except from a subscriber.
/// After a failure to read, write or sync, every call throws until the store is opened again.
class Store {
 public:
  explicit Store(const std::filesystem::path& folder, StoreOptions options = {});
  Store(Store&& other) noexcept;
  Store& operator=(Store&& other) noexcept;
  ~Store();

  /// Returns once the batch is on disk. Batches that wait on other threads share one sync, and subscribers
  /// hear of them as one.
  Receipt submit(std::span<const Trade> batch, const std::optional<SourcePosition>& position = {});
  [[nodiscard]] std::optional<std::string> position(const std::string& source) const;

  /// Seals the day into a compressed file and frees its memory. Returns the version, which moves on by one
  /// unless there was nothing to seal.
  Seq roll();
  /// Sets aside the sealed days that are past retention, and deletes those set aside long enough.
  Vacuumed vacuum();
  /// Spares readers the journal so far. It is also done now and then unasked. If it throws, the store goes
  /// on.
  void checkpoint();
  void reload(std::string_view account);

  /// Subscribers hear only of what is on disk.
  Engine::Subscription subscribe(Engine::Subscriber subscriber);
  void unsubscribe(Engine::Subscription subscription);

  /// A `Snapshot` has the tables that reach back into history.
  [[nodiscard]] std::vector<Trade> unmatched(const Filter& filter = {}) const;
  [[nodiscard]] std::vector<Position> positions(const Filter& filter = {}) const;
  [[nodiscard]] std::vector<Trade> pending(const Filter& filter = {}) const;
  [[nodiscard]] Seq version() const;

  /// What opening had to mend, such as a torn last batch, and any checkpoint that could not be written since.
  /// No other thread may be writing.
  [[nodiscard]] const std::vector<std::string>& notices() const;

 private:
  friend Writer& writer_of(Store& store);
  std::unique_ptr<Writer> writer_;
};

}  // namespace deltamatch
