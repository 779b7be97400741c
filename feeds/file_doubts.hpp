#pragma once

#include <set>

#include "feeds/block.hpp"

namespace deltamatch {

/// The warnings that only a whole file can give.
class FileDoubts {
 public:
  /// Takes each block in order, once it knows its first line. Adds to its warnings, and gives them their
  /// lines in the file.
  void see(Block& block);

 private:
  void conclude(Block& block);

  std::set<std::string> said_;
  std::map<std::string, std::uint64_t> passed_over_;
  std::optional<std::uint32_t> first_line_, doubted_rebate_;
  bool has_trades_ = false;
  bool has_positive_fee_ = false;
};

}  // namespace deltamatch
