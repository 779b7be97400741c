#pragma once

#include "system/output.hpp"
#include "tables/table.hpp"

namespace deltamatch {

struct ReportSection {
  std::string title;
  std::string explanation;
  Table table;
  /// The file that has all its rows, if the page does not.
  std::string file;
};

/// One HTML file that needs nothing else, to read, print or forward.
void write_report_page(const std::string& verdict, bool is_clean, const std::vector<std::string>& summary,
                       const std::vector<ReportSection>& sections, Output& out);

}  // namespace deltamatch
