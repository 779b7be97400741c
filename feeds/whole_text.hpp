#pragma once

#include <array>
#include <string>

#include "deltamatch/bytes.hpp"

namespace deltamatch {

/// The most that is held of a workbook, packed or unpacked, and of a CSV file to choose or join its rows.
constexpr std::size_t kMostTableBytes = std::size_t{256} << 20;

/// All of `source`, or else somewhat more than `most` bytes of it.
inline std::string read_up_to(ByteSource& source, std::size_t most) {
  std::string text;
  for (std::array<char, 1 << 16> piece{}; text.size() <= most;) {
    const std::size_t count = source.read(piece);
    if (count == 0) break;
    text.append(piece.data(), count);
  }
  return text;
}

}  // namespace deltamatch
