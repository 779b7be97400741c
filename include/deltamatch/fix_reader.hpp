#pragma once

#include <utility>

#include "deltamatch/rows.hpp"

namespace deltamatch {

/// Reads the messages of one FIX session as they come.
class FixReader {
 public:
  /// Its MsgSeqNum, which stands for its line, and its text.
  using Message = std::pair<int, std::string>;

  /// `settings` give the multipliers that a fee may need.
  FixReader(std::string name, const Reading& reading, const Settings& settings);
  ~FixReader();

  void read(std::span<const Message> messages, Rows& rows);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace deltamatch
