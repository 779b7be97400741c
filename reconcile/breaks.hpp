#pragma once

#include <array>
#include <string>
#include <vector>

#include "reconcile/fill.hpp"

namespace deltamatch {

Break break_of(const Outcome& outcome);
Pair pair_of(const Outcome& outcome);

/// By key, ours first.
bool precedes_in_table(const Comparison& left, const Comparison& right);

/// An insert has no `before` and a delete no `after`.
struct BreakChange {
  std::optional<Break> before, after;
};

/// By `seq`.
std::vector<BreakChange> changes_between(const std::vector<Break>& before, const std::vector<Break>& after);

/// A person's decision that some rows need no more attention. It stands until one of them is edited.
struct Resolution {
  Seq seq = 0;
  std::int64_t time = 0;
  bool is_pair = false;
  std::string reason;
  /// The `seq` of each, on either side.
  std::vector<Seq> rows;
  std::string ours_ids, theirs_ids;
};

}  // namespace deltamatch
