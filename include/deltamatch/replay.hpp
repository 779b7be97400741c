#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "deltamatch/loader.hpp"

namespace deltamatch {

struct ReplayOptions {
  ReadOptions read{};
  /// 0 is one for each processor. The result does not depend on it.
  unsigned threads = 0;
  /// Called now and then, one call at a time, with the rows read so far and the share of the current file
  /// done, which is 0 if its size is not known.
  std::function<void(std::uint64_t rows, double share)> progress{};
};

/// Accounts for every row: `read` = `accepted` + `duplicates` + all `skipped` + `rejects.size()`, apart from
/// edits that an earlier call left pending and this one had to reject.
struct ReplaySummary {
  std::uint64_t read = 0;
  std::uint64_t accepted = 0;
  std::uint64_t duplicates = 0;
  /// By reason.
  std::map<std::string, std::uint64_t, std::less<>> skipped;
  std::vector<Reject> rejects;
  /// What was assumed in reading, for a person to check.
  std::vector<std::string> notes;
  /// As in a `Receipt`.
  std::vector<Warning> warnings{};
};

/// Books CSV, JSON and FIX files in the order given; `-` is standard input. Subscribers hear of the run as
/// one batch. After an `InputError` the rows read until then stay booked, and a second run counts none twice.
ReplaySummary replay(Engine& engine, const std::vector<std::string>& files,
                     const ReplayOptions& options = {});

/// The same into a store, returning once all is on disk. A crash on the way keeps the first so many rows.
ReplaySummary replay(Store& store, const std::vector<std::string>& files, const ReplayOptions& options = {});

/// The same through a loader, which the caller then finishes. `reading` takes the place of `options.read`.
ReplaySummary replay(Loader& loader, const std::vector<std::string>& files, const Reading& reading,
                     const ReplayOptions& options = {});

}  // namespace deltamatch
