#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "feeds/profile.hpp"

namespace deltamatch {

/// A profile fitted to one list of column names: which cell holds what.
///
/// A column that is absent has the index `names.size()`. A row's cells end in an extra empty one at that
/// index, so an absent column reads as an empty cell without a test.
struct Layout {
  struct FeePart {
    std::size_t amount;
    std::size_t currency;
    bool negated, absolute;
    /// Where the header says it, as `Fee (GBP)`.
    std::string named_currency;
  };
  struct Rule {
    const Profile::Rule* rule;
    /// The cell of each of its conditions, and of each of its sources.
    std::vector<std::size_t> tested, copied;
    /// Which of its sources is `{title}`, where no column is called that.
    std::optional<std::size_t> title_source;
  };
  struct Attribute {
    std::size_t cell;
    std::string name;
    /// A column with no name joins the table only if it holds something.
    bool named;
  };

  /// Two columns with one name, of which the first is read. A row in which they differ is ambiguous.
  struct Rival {
    Field field;
    std::size_t cell, other;
  };

  /// An attribute whose name suggests a field. For `total_cost`, it suggests a report of open lots.
  struct Unread {
    std::size_t cell;
    Field field;

    /// The field that is read in its place.
    [[nodiscard]] Field rival() const { return field == Field::kTime ? Field::kTradeDate : field; }
  };

  /// `profile` must outlive it.
  Layout(std::span<const std::string_view> header, const Profile& profile);
  /// The same, but kept from this thread's last call if it can be: a feed's requests all have one header.
  static std::shared_ptr<const Layout> of(std::span<const std::string_view> header, const Profile& profile);

  [[nodiscard]] std::size_t cell(Field field) const { return cells[static_cast<std::size_t>(field)]; }
  [[nodiscard]] bool has(Field field) const { return cell(field) != names.size(); }
  /// The same, except for a column that is of use only with others that the file lacks.
  [[nodiscard]] bool reads(Field field) const;
  /// Whether its name is that of a fill's own figure, as `Last Qty`, and not its order's.
  [[nodiscard]] bool is_of_fill(Field field) const;
  /// As the file has it; for an absent column, the field's own.
  [[nodiscard]] std::string_view name(Field field) const {
    return has(field) ? names[cell(field)] : kFieldNames[static_cast<std::size_t>(field)];
  }
  /// The file's name for a column that the engine calls `field`.
  [[nodiscard]] std::string name_for(const std::string& field) const;

  /// The fields without which no row could be booked.
  [[nodiscard]] std::vector<std::string_view> missing(bool needs_time = true) const;
  [[nodiscard]] std::size_t fields_found() const;
  /// Whether anything but the quantity's sign can give the side.
  [[nodiscard]] bool has_side() const;
  /// The columns that say what kind of row it is.
  [[nodiscard]] std::vector<std::size_t> kind_cells() const;
  /// Names both columns, and the flag that chooses.
  [[nodiscard]] std::string describe(const Rival& rival) const;

  std::vector<std::string> names;
  std::array<std::size_t, kFieldNames.size()> cells{};
  /// The first line above the header, if a rule asks for it.
  std::string title;
  std::vector<FeePart> fee;
  std::vector<Rule> rules;
  std::vector<Attribute> attributes;
  std::vector<Rival> rivals;
  /// The name of two rivals that are spelt just the same.
  std::string repeated;
  /// For each column, and the absent one: the currency in its header, as in `Price (USD)`.
  std::vector<std::string> currencies;
  /// As in `Time (UTC)`; and whether the time's column was found only by leaving that out.
  std::optional<absl::TimeZone> zone;
  bool has_time_by_unit = false;
  /// Each row is an order, of which `filled` has traded; or each is a lot that is still open.
  bool is_order_history = false, has_opening_lots = false;
  /// Whether the usual names would not do, so that `Profile::more_columns` were tried.
  bool has_rarer_names = false;
  /// Each row is a fill, so a status is only its order's.
  bool lists_fills = false;
  std::vector<Unread> unread;
  /// Attributes that may say what kind of row it is, such as `Type`.
  std::vector<std::size_t> kind_like;
  /// What the profile itself asks for and the file does not have.
  std::vector<std::string> unmet;
};

}  // namespace deltamatch
