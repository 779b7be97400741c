#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deltamatch/store.hpp"
#include "engine/history/coverage.hpp"
#include "store/file_system.hpp"

namespace deltamatch {

constexpr const char* kManifestName = "manifest";
constexpr const char* kLockName = "lock";
constexpr const char* kHeadName = "head";
constexpr const char* kCheckpointName = "checkpoint";
constexpr const char* kSetAsideName = "set-aside";
constexpr std::string_view kChangesKind = "changes";

/// Says which files are the store. Replacing it is the one step at which a roll or a vacuum takes effect.
struct Manifest {
  struct SealedDay {
    std::string file;
    /// It has the versions after `after`, up to `last`, which is its roll's.
    Seq after = 0;
    Seq last = 0;
    std::int64_t sealed_at = 0;
    Horizon horizon;
    /// The earliest trade time at which it changed any book.
    std::int64_t earliest = 0;
    std::uint64_t rejects = 0;
    /// Whether any of its commits is `reconciling`.
    bool reconciles = false;
    /// A base has none, and nor has a day sealed in format 1.
    std::optional<Coverage> coverage{};

    [[nodiscard]] Coverage covered() const { return coverage ? *coverage : Coverage::up_to(horizon); }
    [[nodiscard]] bool is_base() const { return after == last; }
  };

  std::string id;
  /// Empty unless it is a worker's: see `StoreOptions`.
  std::string partition;
  Settings settings;
  bool strict = false;
  std::uint64_t retention_days = 30;
  std::uint64_t set_aside_days = 7;
  /// The attribute columns at the last roll.
  std::vector<std::string> columns;

  /// Oldest first. After a vacuum, the one that ends at `oldest_version` is the **base**: it has books and no
  /// rows. Any before it are past retention, and stay only because they hold rows later than `floor`.
  std::vector<SealedDay> days;
  Seq oldest_version = 0;
  Horizon floor;
  /// What `DeskRecords` must not forget of the commits up to `oldest_version`.
  std::string oldest_rules;

  [[nodiscard]] Seq sealed_version() const { return days.empty() ? 0 : days.back().last; }
  [[nodiscard]] std::string journal_name() const { return numbered("journal", sealed_version()); }
  /// Those that the sealed days still reachable hold.
  [[nodiscard]] std::uint64_t sealed_rejects() const;

  static std::string numbered(std::string_view kind, Seq version);
};

/// Nothing if there is none.
std::optional<Manifest> read_manifest(FileSystem& files, const Path& folder);
/// Must come before any other write, or a release that knows only an older format would misread what follows.
void upgrade_manifest(FileSystem& files, const Path& folder, const Manifest& manifest);
void write_manifest(FileSystem& files, const Path& folder, const Manifest& manifest);

}  // namespace deltamatch
