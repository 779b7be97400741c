#pragma once

#include <array>
#include <string>
#include <vector>

#include "reconcile/fill.hpp"

namespace deltamatch {

/// Of a bit for each.
std::vector<Break::Field> fields_in(unsigned differs);
Break break_of(const Outcome& outcome);
Pair pair_of(const Outcome& outcome);

/// By key, ours first.
bool precedes_in_table(const Comparison& left, const Comparison& right);
void sort_for_table(std::vector<Break>& breaks);

/// An insert has no `before` and a delete no `after`.
struct BreakChange {
  std::optional<Break> before, after;
};

/// Whether a consumer would see no difference.
bool shows_the_same(const Break& left, const Break& right);
/// By `seq`.
std::vector<BreakChange> changes_between(const std::vector<Break>& before, const std::vector<Break>& after);

}  // namespace deltamatch
