#pragma once

#include <string>
#include <vector>

#include "tables/row_writer.hpp"

namespace deltamatch {

/// Makes a document of the pieces that `RowWriter`s wrote: a header, a JSON array's brackets, or alignment.
class TableText {
 public:
  TableText(TableFormat format, const std::vector<std::string>& columns, Output& output);

  /// Whole rows, in order.
  void add(std::string_view rows);
  void finish();

 private:
  void write_aligned();

  TableFormat format_;
  Output& output_;
  bool has_rows_ = false;
  /// An aligned table is held until its widths are known.
  std::string held_;
};

}  // namespace deltamatch
