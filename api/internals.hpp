#pragma once

#include "deltamatch/rows.hpp"
#include "deltamatch/table.hpp"
#include "feeds/block.hpp"
#include "store/reader.hpp"

/// What the parts of the API share, and its callers cannot reach.
namespace deltamatch {

Block& block_of(Rows& rows);

/// One of `kTables` as a reader has it, until the reader moves.
Table table_of(Reader& reader, std::string_view name, const Filter& filter);

/// For matching or pairing on this many threads.
Executor executor_with(unsigned threads);

}  // namespace deltamatch
