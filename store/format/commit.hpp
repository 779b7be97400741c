#pragma once

#include <limits>
#include <map>
#include <string>
#include <vector>

#include "values/codec.hpp"

namespace deltamatch {

/// An empty position forgets its source.
inline void move_position(SourcePositions& positions, const std::string& source,
                          const std::string& position) {
  position.empty() ? void(positions.erase(source)) : void(positions[source] = position);
}

/// What is kept of a batch besides its rows.
struct Commit {
  /// After the batch.
  Seq version = 0;
  std::int64_t time = 0;
  std::vector<std::string> new_columns;
  SourcePositions positions;
  /// Those that nobody could be told of.
  std::vector<Reject> rejects{};
  /// A statement's rows, a resolution or new rules: see `Statements`.
  std::string reconciling{};
  /// The latest trade date among a statement's rows.
  std::int64_t statement_date = std::numeric_limits<std::int32_t>::min();
  std::string author{};

  template <class Codec, class AnyCommit>
  static void layout(Codec& codec, AnyCommit& commit) {
    codec.number(commit.version);
    codec.number(commit.time);
    // Format 1 has no place for an author, who therefore goes before the columns, behind an empty name that
    // no column can have.
    std::vector<std::string> names = commit.new_columns;
    if (!commit.author.empty()) names.insert(names.begin(), {"", commit.author});
    codec.list(names, [&](auto& name) { codec.text(name); });
    if constexpr (std::is_same_v<Codec, Decoder>) {
      const bool has_author = names.size() >= 2 && names.front().empty();
      commit.author = has_author ? names[1] : "";
      commit.new_columns.assign(names.begin() + (has_author ? 2 : 0), names.end());
    }
    codec.map(commit.positions, [&](auto& position) { codec.text(position); });
    codec.text(commit.reconciling);
    if (!commit.reconciling.empty()) codec.number(commit.statement_date);
    codec.list(commit.rejects, [&](auto& reject) { reject_layout(codec, reject); });
  }
};

}  // namespace deltamatch
