#pragma once

#include <set>

#include "deltamatch/table.hpp"
#include "engine/core.hpp"

/// An engine's tables. Each borrows the engine, which has matched.
namespace deltamatch {

/// One of the first six of `kTables`.
Table engine_table(const Core& core, std::string_view name, const Filter& filter);

/// Given `dates`, the closing leg's is a last column, and must be one of them unless there are none.
Table matches_table(const Core& core, const Filter& filter, const std::optional<std::set<Date>>& dates);

Table unmatched_among(const Core& core, const Filter& filter, const std::set<Seq>& seqs);

}  // namespace deltamatch
