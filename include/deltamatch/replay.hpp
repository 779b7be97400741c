#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "deltamatch/engine.hpp"
#include "deltamatch/store.hpp"

namespace deltamatch {

/// A file, profile or setting that cannot be used at all. A bad row is a `Reject` instead.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// How to read a source. What is left empty comes from the profile, or from the file itself.
struct ReadOptions {
  /// The name of a built-in profile, or the path of a TOML file.
  std::string profile{};
  /// For times that carry no zone, and for trade dates: an IANA name, as `America/Chicago`.
  std::string timezone{};
  /// `dmy` or `mdy`.
  std::string date_order{};
  /// `point` or `comma`.
  std::string decimal{};
  /// Any name that iconv knows.
  std::string encoding{};
  /// For trades that give none.
  std::string account{};
  std::string currency{};
};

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
};

/// Books CSV, JSON and FIX files in the order given; `-` is standard input. Subscribers hear of the run as
/// one batch. After an `InputError` the rows read until then stay booked, and a second run counts none twice.
ReplaySummary replay(Engine& engine, const std::vector<std::string>& files,
                     const ReplayOptions& options = {});

/// The same into a store, returning once all is on disk. A crash on the way keeps the first so many rows.
ReplaySummary replay(Store& store, const std::vector<std::string>& files, const ReplayOptions& options = {});

}  // namespace deltamatch
