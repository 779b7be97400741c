#pragma once

#include "deltamatch/replay.hpp"

namespace deltamatch {

/// Somewhere else that books rows.
struct Destination {
  /// The first `seq` that it can give them, and the multipliers that a FIX fee may need.
  Seq first_seq = 1;
  Settings settings;
  /// Those from `first` up to `end`.
  std::function<Receipt(Rows& rows, std::size_t first, std::size_t end)> send;
  /// Called before what may be a wait, for the next row's time or for more input.
  std::function<void()> flush = [] {};
};

/// Reads the files here and sends their rows, `speed` times as fast as they traded; 0 is as fast as they are
/// taken.
ReplaySummary replay_paced(const Destination& destination, const std::vector<std::string>& files,
                           const ReplayOptions& options, double speed);

}  // namespace deltamatch
