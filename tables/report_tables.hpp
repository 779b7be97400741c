#pragma once

#include "reports/pnl.hpp"

namespace deltamatch {

Table pnl_table(const std::vector<std::string>& by, std::vector<PnlRow> rows);

/// Its rows are made as they are written, and it keeps `scope` for that. They are gone through once now, for
/// the findings.
Table gains_table(const std::shared_ptr<const ReportScope>& scope, const Executor& executor,
                  Findings& findings);

}  // namespace deltamatch
