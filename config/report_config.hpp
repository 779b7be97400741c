#pragma once

#include <map>
#include <string>
#include <vector>

namespace deltamatch {

/// `[reports]` and `[groups]`.
struct ReportConfig {
  std::string base;
  std::vector<std::string> marks, rates;
  /// By account or pattern.
  std::map<std::string, std::string, std::less<>> groups;
};

}  // namespace deltamatch
