#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "feeds/layout.hpp"
#include "feeds/source.hpp"

namespace deltamatch {

/// Learns a file's conventions from its rows, so that `03/04` or `1,250` is read the same way
/// throughout. Where they show nothing, such a value is refused and never guessed.
class Conventions {
 public:
  /// `cells` ends in the layout's empty cell.
  void see(const Layout& layout, std::span<const std::string_view> cells);

  /// Fills what the options left open. `undecided` is the mark if no number showed one.
  void apply_to(Source& source, DecimalMark undecided) const;

  /// For the summary: what `apply_to` decided on so few values that one typing mistake could have decided it.
  [[nodiscard]] std::vector<std::string> caveats(const Source& source) const;

  /// Whether the rows seen have a point, no commas, years first and a column for the side. A value that says
  /// otherwise is then rejected whatever other rows show, so those need not be seen.
  [[nodiscard]] bool is_plain() const { return points_ > 0 && !has_doubts(); }
  [[nodiscard]] bool has_doubts() const {
    return has_commas_ || has_year_last_ || lacks_side_ || !currencies_.empty();
  }
  static constexpr std::size_t kPlainBytes = 2048;

 private:
  /// The values that bear on one convention.
  struct Witnesses {
    /// The first that shows it, and the first that could be read either way.
    std::string proof, doubtful;

    void see(std::string_view text, bool proves);
  };

  void see_currency(std::string_view currency);

  Witnesses marks_, orders_;
  std::size_t points_ = 0, commas_ = 0;
  /// Those of the points that only end a whole number, as in `150.0`.
  std::size_t idle_points_ = 0;
  /// A bit for each column that has shown the mark.
  std::uint64_t point_columns_ = 0, comma_columns_ = 0;
  /// The first two signs or codes in the cells of money.
  std::vector<std::string> currencies_;
  std::size_t day_firsts_ = 0, month_firsts_ = 0;
  bool signs_ = false;
  bool lacks_side_ = false;
  bool has_commas_ = false;
  bool has_year_last_ = false;
};

}  // namespace deltamatch
