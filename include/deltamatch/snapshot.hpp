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

/// One trade's story, or an edit's that has found none.
struct Lineage {
  struct Received {
    Trade row;
    std::string source;
    std::uint64_t line = 0;
    /// The version from which it counts; 0 for an edit that does not.
    Seq since = 0;
  };

  Received first;
  std::vector<Received> edits;
  /// Whether `first` is an edit that still waits.
  bool pending = false;
  std::vector<Match> matches;
  std::optional<Trade> unmatched;
};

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

  /// Each trade that has this id, or has an edit with it, and each edit that waits for it.
  [[nodiscard]] std::vector<Lineage> explain(std::string_view id) const;

  [[nodiscard]] Seq version() const;
  /// What was found wrong and could be passed over, such as a damaged checkpoint.
  [[nodiscard]] const std::vector<std::string>& notices() const;

 private:
  friend Reader& reader_of(Snapshot& snapshot);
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
