#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "deltamatch/store.hpp"

/// Reading a store. None of this takes its lock, so all of it can run beside the writer.
namespace deltamatch {

class Reader;

struct When {
  /// What was known at a version, or at a commit time. With neither, all that is on disk.
  std::optional<Seq> version{};
  std::optional<Time> as_of{};
  /// Leaves out the trades after this trade time.
  std::optional<Time> until{};
};

/// A version that is yet to come.
class NoSuchVersion : public StoreError {
 public:
  using StoreError::StoreError;
};

/// A version or a time that is past retention.
class Forgotten : public StoreError {
 public:
  Forgotten(const std::string& message, Seq oldest_kept) : StoreError(message), oldest(oldest_kept) {}
  Seq oldest;
};

/// Throws one of those unless `oldest` <= `version` <= `latest`.
void require_kept(Seq version, Seq oldest, Seq latest);

/// A store's tables at one version. It reads history as it is asked for, so it is for one thread at a time.
class Snapshot {
 public:
  explicit Snapshot(const std::filesystem::path& folder, const When& when = {}, FileSystem* files = nullptr);
  Snapshot(Snapshot&& other) noexcept;
  Snapshot& operator=(Snapshot&& other) noexcept;
  ~Snapshot();

  [[nodiscard]] std::vector<Trade> unmatched(const Filter& filter = {}) const;
  [[nodiscard]] std::vector<Match> matches(const Filter& filter = {}) const;
  [[nodiscard]] std::vector<Position> positions(const Filter& filter = {}) const;
  [[nodiscard]] std::vector<Trade> daily(const Filter& filter = {}) const;
  [[nodiscard]] std::vector<Trade> pending(const Filter& filter = {}) const;
  [[nodiscard]] std::vector<Warning> warnings(const Filter& filter = {}) const;

  /// Each trade that has this id, or has an edit with it, and each edit that waits for it.
  [[nodiscard]] std::vector<Lineage> explain(std::string_view id) const;

  /// An engine with every row that is kept, for `reconcile`. It lasts until the next call.
  [[nodiscard]] const Engine& history() const;

  [[nodiscard]] Seq version() const;
  /// What was found wrong and could be passed over, such as a damaged checkpoint.
  [[nodiscard]] const std::vector<std::string>& notices() const;

 private:
  friend Reader& reader_of(const Snapshot& snapshot);
  std::unique_ptr<Reader> reader_;
};

struct Verified {
  Seq version = 0;
  std::size_t sealed_days = 0;
  std::vector<std::string> notices;
};

/// Reads every byte, and matches each day again to compare with the books saved after it. Throws at damage.
Verified verify(const std::filesystem::path& folder, FileSystem* files = nullptr);

/// What `Store::vacuum` would do under these options. It changes nothing, and the store does not remember
/// them.
Vacuumed plan_vacuum(const std::filesystem::path& folder, const StoreOptions& options = {});

/// Makes a new store at `to` with the history of `folder` up to `version`. Damage after that version does
/// not stop it.
void restore(const std::filesystem::path& folder, Seq version, const std::filesystem::path& to,
             FileSystem* files = nullptr);

}  // namespace deltamatch
