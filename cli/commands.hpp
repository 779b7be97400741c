#pragma once

#include <string>
#include <vector>

#include "feeds/config.hpp"
#include "feeds/tables/row_writer.hpp"

namespace deltamatch {

enum ExitCode : int {
  kAllWell = 0,
  /// Finished, with rejected rows or pending edits.
  kNeedsAttention = 1,
  kCouldNotRun = 2
};

/// The flags, as given: empty where they were not.
struct Flags {
  std::string config;
  std::string format;
  std::string method;
  unsigned threads = 0;
  ReadOptions input;

  std::vector<std::string> files;
  std::string print;
  std::string out;

  /// The config file, with these flags laid over it.
  [[nodiscard]] Config to_config() const;
  [[nodiscard]] TableFormat table_format() const;
};

ExitCode run_replay(const Flags& flags);

}  // namespace deltamatch
