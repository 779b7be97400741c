#pragma once

#include "client/workers.hpp"
#include "deltamatch/table.hpp"

namespace deltamatch {

/// Writes a snapshot as inserts, and then each change of every partition as it comes, until `stop` is raised.
/// `after` has a version for each partition to start from instead, joined by commas.
void write_changes(const Workers& workers, const std::string& after, const std::string& account,
                   TableFormat format, Output& output, Stop& stop);

}  // namespace deltamatch
