#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/rows/remarks.hpp"
#include "feeds/layout.hpp"
#include "feeds/rewrite.hpp"
#include "feeds/source.hpp"

namespace deltamatch {

using Spellings = std::initializer_list<std::string_view>;

/// The fields that only events have.
namespace event_field {
constexpr Field kToAccount{field_number("to_account")};
constexpr Field kToSymbol{field_number("to_symbol")};
constexpr Field kToQuantity{field_number("to_quantity")};
constexpr Field kAmount{field_number("amount")};
constexpr Field kUnderlying{field_number("underlying")};
constexpr Field kRight{field_number("right")};
constexpr Field kStrike{field_number("strike")};
constexpr Field kToMultiplier{field_number("to_multiplier")};
constexpr Field kPremiumRule{field_number("premium_rule")};
}  // namespace event_field

/// A row of a broker's file, held so that it can be read together with the others.
class BrokerRow {
 public:
  enum class Table : std::uint8_t { kTrades, kCorporateActions, kTransfers, kOther };

  /// `source` must outlive it.
  BrokerRow(const Source& source, std::shared_ptr<const Layout> layout, std::vector<std::string> cells,
            Table table);

  [[nodiscard]] std::string_view cell(Field field) const { return cells_[layout_->cell(field)]; }
  /// The first of these columns that has a value.
  [[nodiscard]] std::string_view cell(Spellings columns) const;
  /// Zero if the cell has no number.
  [[nodiscard]] Decimal number(std::string_view text) const;
  [[nodiscard]] std::optional<Date> date(std::string_view text) const;
  [[nodiscard]] Decimal quantity() const { return number(cell(Field::kQuantity)); }
  [[nodiscard]] Table table() const { return table_; }
  [[nodiscard]] const Source& source() const { return *source_; }
  [[nodiscard]] const Layout& layout() const { return *layout_; }
  /// As `RowDecoder` takes them.
  [[nodiscard]] std::vector<std::string_view> cells() const { return {cells_.begin(), cells_.end()}; }
  /// Whether neither a rule of the user's own nor another row has settled what it is.
  [[nodiscard]] bool is_undecided() const { return !has_own_rule_ && !rewrite.replaces_rules(); }

  /// The same cells, for a `Rewrite::before`.
  [[nodiscard]] BrokerRow twin() const;
  /// An empty cell would leave the profile's own parts to be summed.
  void drop_fee() { set(Field::kFee, "--"); }
  void note_earlier(const EarlierReading& earlier);
  /// Drops what only a trade has.
  void become(Action action);
  void set(Field field, std::string_view text) { rewrite.cells[field] = text; }
  void set_figure(Field field, Decimal figure);
  /// Dates it at the close of `day`, and keeps its trade date.
  void happen_after(Date day);
  /// `row` is what the user is to add, as `name=value` with `?` for what the file lacks.
  void ask_for(std::string_view why, std::string_view row);

  /// What the profile makes of the row alone, if it can be booked so. It has an id, but no attributes.
  std::optional<Trade> alone;
  Rewrite rewrite;

 private:
  const Source* source_;
  std::shared_ptr<const Layout> layout_;
  std::vector<std::string> cells_;
  Table table_;
  bool has_own_rule_;
};

/// Fills `alone` in the rows of the trades' table. Each then keeps that id whatever becomes of it or of its
/// twins, so that a store which booked it alone knows it again.
void read_each_alone(std::span<BrokerRow> rows);

bool has_any(std::string_view text, Spellings words);
bool is_any(std::string_view text, Spellings words);
/// Nine letters and digits, where a ticker would start with a letter and be shorter.
bool is_cusip(std::string_view symbol);
/// The first trade of this symbol in the file, or null.
const Trade* trade_in(std::span<const BrokerRow> rows, std::string_view symbol);

}  // namespace deltamatch
