#pragma once

#include "deltamatch/reports.hpp"
#include "python/native/loading.hpp"
#include "python/native/options.hpp"

namespace deltamatch::bindings {

/// A report's options as Python gives them. What is empty comes from the config.
struct ReportRequest {
  std::string start, end;
  std::string account, symbol;
  std::vector<std::string> by;
  TextMap groups;
  std::string base;
  std::vector<NamedSource> marks, rates;
  /// The folder whose marks and rates come first.
  std::string store;
};

/// Reads the marks and the rates. Throws an `InputError`.
ReportOptions report_options(const ReportRequest& request, const Config& config);

}  // namespace deltamatch::bindings
