#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <vector>

#include "deltamatch/bytes.hpp"
#include "deltamatch/reading.hpp"
#include "feeds/number_text.hpp"

namespace deltamatch {

/// A small table that goes beside the trades, such as instruments or marks.
struct SideTable {
  struct Line {
    std::uint32_t number;
    /// Trimmed, and as many as the header has.
    std::vector<std::string> cells;
  };

  /// Runs `read`, and gives what it throws this table's name and the line.
  void on_line(std::uint32_t number, absl::FunctionRef<void()> read) const;

  std::string source;
  Line header;
  std::vector<Line> rows{};
  /// As the options say, or else as far as the delimiter does.
  DecimalMark mark = DecimalMark::kLikelyPoint;
  /// Empty for a CSV file.
  std::string sheet{};
};

/// The tables of a CSV file, which may be zipped, or of a workbook's sheets. A header is the first line with
/// several cells, of which one has a name among `keys` once it is folded. Throws an `InputError`.
std::vector<SideTable> read_side_tables(const std::string& name, ByteSource& bytes,
                                        const ReadOptions& options, std::span<const std::string_view> keys);

/// As `open_file`, but a fault names the file.
std::unique_ptr<FileBytes> open_side_file(const std::string& path);

}  // namespace deltamatch
