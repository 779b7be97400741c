#pragma once

#include "system/output.hpp"
#include "tables/table.hpp"

namespace deltamatch {

/// Formats the table's parts on `threads` threads and writes them in order, in bounded memory.
void write_table(const Table& table, TableFormat format, Output& output, unsigned threads);

}  // namespace deltamatch
