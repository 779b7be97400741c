#pragma once

#include <set>

#include "server/sessions/file_intake.hpp"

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
    /// The hash of what was read to its end, else 0.
    std::uint64_t content = 0;
    Clock::time_point first_seen = Clock::now();
  };

  void step();
  void leave_behind(const Known& known);
  void load(const std::string& name, Known& known);

  const FileSource& source_;
  const Path folder_;
  const std::string key_start_;
  std::map<std::string, Known> known_;
  /// The contents of booked files that have just changed or gone. One that was only touched or renamed is not
  /// read again, since its edits that have no ids would undo later ones.
  std::set<std::uint64_t> left_behind_;
};

}  // namespace deltamatch
