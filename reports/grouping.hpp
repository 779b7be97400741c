#pragma once

#include "reports/book_walk.hpp"

namespace deltamatch {

/// What `--by` asks: which row of a P&L a lot belongs in, and into which parts the period is cut.
class Grouping {
 public:
  /// Throws an `InputError`.
  explicit Grouping(const ReportScope& scope);

  /// The day before the period, and then the last day of each part.
  [[nodiscard]] std::span<const Date> ends() const { return ends_; }
  [[nodiscard]] bool is_daily() const { return has(Kind::kDay); }
  [[nodiscard]] bool has_attributes() const { return has_attributes_; }
  [[nodiscard]] bool puts_together(std::string_view account, std::string_view other) const;

  /// Those of dates are left empty for `with_dates`.
  [[nodiscard]] std::vector<std::string> labels_of(const BookKey& book, Slot opened_by,
                                                   std::string_view currency, Findings& findings) const;
  [[nodiscard]] std::vector<std::string> with_dates(std::vector<std::string> labels, std::size_t part) const;

 private:
  enum class Kind : std::uint8_t { kAccount, kSymbol, kGroup, kDay, kMonth, kYear, kAttribute };
  struct Column {
    Kind kind;
    std::uint32_t attribute = 0;
  };

  [[nodiscard]] Column column_named(const std::string& name) const;
  [[nodiscard]] bool has(Kind kind) const { return std::ranges::count(columns_, kind, &Column::kind) > 0; }
  [[nodiscard]] std::string group_of(std::string_view account) const;

  const ReportScope& scope_;
  std::vector<Column> columns_;
  bool has_attributes_ = false;
  std::vector<Date> ends_;
};

}  // namespace deltamatch
