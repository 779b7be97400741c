#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "deltamatch/replay.hpp"
#include "tests/support/scratch.hpp"

namespace deltamatch::test {

/// Of a CSV table, the named columns: cells joined by `,` and rows by ` | `.
std::string project(std::string_view csv, std::string_view columns);

std::string table_csv(Engine& engine, std::string_view name, unsigned threads = 1);

/// An engine with files replayed into it, and its tables as short text.
class Day {
 public:
  explicit Day(std::string_view text, Settings settings = {}, ReadOptions options = {});

  /// With a profile, given as TOML.
  static Day with_profile(std::string_view profile, std::string_view text);

  /// `@` in `text` stands for the date and hour of an ordinary morning: `@05` is five past ten.
  Day& then(std::string_view text);

  std::string table(std::string_view name, std::string_view columns) {
    return project(table_csv(engine, name), columns);
  }
  std::string unmatched(std::string_view columns = "id,side,quantity,price") {
    return table("unmatched", columns);
  }
  std::string matches(std::string_view columns = "open_id,close_id,quantity,pnl") {
    return table("matches", columns);
  }

  /// Of the last file: `line column` for each, joined by ` | `.
  [[nodiscard]] std::string rejected() const;
  /// Whether the reason for the first reject has these words.
  [[nodiscard]] bool says(std::string_view words) const;

  Engine engine;
  ReplaySummary summary;

 private:
  ReadOptions options_;
};

}  // namespace deltamatch::test
