#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>

#include "feeds/column_names.hpp"
#include "feeds/number_text.hpp"

namespace re2 {
class RE2;
}
namespace toml {
inline namespace v3 {
class node;
}
}  // namespace toml

namespace deltamatch {

/// How a profile's rule works out a field from a row's cells. docs/profiles.md has the forms.
class Formula {
 public:
  struct Cell {
    std::string_view column, text;
  };
  /// Gives the cell of one of the rule's sources, by its place among them.
  using Cells = absl::FunctionRef<Cell(std::size_t source)>;

  /// Adds the columns that it needs to `sources`. Throws an `InputError`.
  Formula(const toml::node& written, std::vector<ColumnNames>& sources);

  /// A figure comes out as a file with this mark would write it. Throws a `RowError`.
  [[nodiscard]] std::string value(Cells cells, DecimalMark mark, bool is_figure) const;

 private:
  /// Text, and then a cell if it has a source.
  struct Piece {
    std::string text;
    std::optional<std::size_t> source;
  };
  using Template = std::vector<Piece>;

  static Template template_of(std::string_view text, std::vector<ColumnNames>& sources);
  static std::string filled(const Template& pieces, Cells cells, std::string_view& column);
  /// Nothing if its cell is empty.
  [[nodiscard]] std::optional<Decimal> figure(Cells cells, DecimalMark mark) const;
  [[nodiscard]] bool is_constant() const { return from_.size() == 1 && !from_.front().source; }

  Template from_;
  std::vector<Formula> times_, divide_by_, plus_;
  std::shared_ptr<const re2::RE2> pattern_;
  bool absolute_ = false, negate_ = false;
};

}  // namespace deltamatch
