#pragma once

#include <doctest/doctest.h>

#include <map>

#include "deltamatch/tables.hpp"

namespace deltamatch::test {

/// A consumer that knows only what was published.
class Mirror {
 public:
  void apply(const std::vector<Change>& changes) {
    for (const Change& change : changes) {
      const auto held = rows.find(change.seq);
      REQUIRE((change.before == (held == rows.end() ? std::nullopt : std::optional(held->second))));
      REQUIRE((change.before != change.after));
      rows.erase(change.seq);
      if (change.after) rows[change.seq] = *change.after;
    }
  }

  std::map<Seq, Trade> rows;
};

inline std::map<Seq, Trade> by_seq(const std::vector<Trade>& rows) {
  std::map<Seq, Trade> keyed;
  for (const Trade& row : rows) keyed[row.seq] = row;
  return keyed;
}

}  // namespace deltamatch::test
