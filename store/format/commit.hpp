#pragma once

#include <map>
#include <string>
#include <vector>

#include "deltamatch/trade.hpp"

namespace deltamatch {

using Positions = std::map<std::string, std::string>;

/// What is kept of a batch besides its rows.
struct Commit {
  /// After the batch.
  Seq version = 0;
  std::int64_t time = 0;
  std::vector<std::string> new_columns;
  Positions positions;

  template <class Codec, class AnyCommit>
  static void layout(Codec& codec, AnyCommit& commit) {
    codec.number(commit.version);
    codec.number(commit.time);
    codec.list(commit.new_columns, [&](auto& name) { codec.text(name); });
    codec.map(commit.positions, [&](auto& position) { codec.text(position); });
  }
};

}  // namespace deltamatch
