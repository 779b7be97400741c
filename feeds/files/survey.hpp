#pragma once

#include <span>
#include <string_view>

#include "feeds/files/layout.hpp"
#include "feeds/files/source.hpp"

namespace deltamatch {

/// Learns a file's conventions from its first rows, so that `03/04` or `1,250` is read the same way
/// throughout. Where they show nothing, such a value is refused and never guessed.
class Survey {
 public:
  /// `cells` ends in the layout's empty cell.
  void see(const Layout& layout, std::span<const std::string_view> cells);

  /// Fills what the options left open. `undecided` is the mark if no number showed one.
  void settle(Source& source, DecimalMark undecided) const;

 private:
  std::size_t points_ = 0, commas_ = 0;
  std::size_t day_firsts_ = 0, month_firsts_ = 0;
  bool signs_ = false;
};

}  // namespace deltamatch
