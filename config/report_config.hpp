#pragma once

#include <map>
#include <string>
#include <vector>

#include "deltamatch/reports.hpp"

namespace deltamatch {

/// `[reports]` and `[groups]`.
struct ReportConfig {
  /// Empty for a report that converts nothing.
  [[nodiscard]] std::string base_for(const std::string& asked) const {
    return asked.empty() ? base : asked == "none" ? "" : asked;
  }
  /// For a report in the currency `asked`, which may be none.
  [[nodiscard]] PriceFiles price_files(const std::string& asked, const std::filesystem::path& store) const {
    return {marks, asked.empty() ? std::vector<std::string>() : rates, store};
  }
  /// Its own rates are for its own base, whatever a report asks for.
  [[nodiscard]] std::string base_of_rates(const std::string& asked) const {
    return base.empty() ? asked : base;
  }

  std::string base;
  std::vector<std::string> marks, rates;
  /// By account or pattern.
  std::map<std::string, std::string, std::less<>> groups;
};

}  // namespace deltamatch
