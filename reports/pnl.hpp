#pragma once

#include "engine/executor.hpp"
#include "reports/book_walk.hpp"

namespace deltamatch {

/// A figure is absent for want of a mark or a rate.
struct PnlRow {
  /// One for each of `by`, and then the currency.
  std::vector<std::string> labels;
  std::optional<Decimal> realized, unrealized, unrealized_change, total, transferred;
};

/// In the order of their labels. Throws an `InputError` for a column that there is none of.
std::vector<PnlRow> pnl_rows(const ReportScope& scope, const Executor& executor, Findings& findings);

}  // namespace deltamatch
