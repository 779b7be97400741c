#pragma once

#include "client/workers.hpp"
#include "deltamatch/table.hpp"

namespace deltamatch {

struct Merged {
  /// Of each partition; nothing for one that is missing.
  std::vector<std::optional<std::uint64_t>> versions;
  /// Why rows may be lacking.
  std::vector<std::string> doubts;
  std::uint64_t rows = 0;
};

/// Writes what a route gives in every partition as one table, with `partition` first and the accounts in
/// order. It holds a page of each, and goes on from a standby if a worker is lost on the way.
Merged write_merged(const Workers& workers, const std::string& route, const Query& query, TableFormat format,
                    Output& output, const Stop& stop);

}  // namespace deltamatch
