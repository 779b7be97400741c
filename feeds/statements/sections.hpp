#pragma once

#include <string>
#include <vector>

#include "feeds/block.hpp"

/// Documents that hold several tables. All but the text of each record is copied.
namespace deltamatch {

struct Section {
  struct Line {
    Record record;
    /// As many as `columns`, unless the line is damaged.
    std::vector<std::string> cells;
  };

  /// Empty if it has no such column.
  [[nodiscard]] std::string_view cell(const Line& line, std::string_view column) const;

  std::string name;
  std::vector<std::string> columns;
  std::vector<Line> lines{};
};

enum class Document : std::uint8_t { kNone, kFlexXml, kFlexCsv, kActivity, kThinkorswim };

/// By its start.
Document kind_of_document(std::string_view text);

/// A section that changes its columns is given as several. Lines that only frame the others have no columns.
/// With `kNone`, plain CSV tables that blank lines part. Throws an `InputError`.
std::vector<Section> read_sections(std::string_view text, Document kind);

}  // namespace deltamatch
