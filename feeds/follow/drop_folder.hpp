#pragma once

#include "feeds/follow/file_intake.hpp"

namespace deltamatch {

/// A folder into which whole files are put. Each is booked once it has stopped changing, and is left where it
/// is.
class DropFolder {
 public:
  DropFolder(const FileSource& source, Path folder);

  /// Until the server stops.
  void run();

 private:
  struct Known {
    /// Its size and time. A file that differs in either is read from its start.
    std::string signature;
    std::uint64_t booked = 0;
    bool done = false;
    Clock::time_point first_seen = Clock::now();
  };

  void step();
  void load(const std::string& name, Known& known);

  const FileSource& source_;
  const Path folder_;
  const std::string key_start_;
  std::map<std::string, Known> known_;
};

}  // namespace deltamatch
