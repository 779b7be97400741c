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
    bool negated;
    /// Where the header says it, as `Fee (GBP)`.
    std::string named_currency;
  };
  struct Rule {
    const Profile::Rule* rule;
    /// The cell of each of its conditions, and of each of its settings.
    std::vector<std::size_t> tested, copied;
  };
  struct Attribute {
    std::size_t cell;
    std::string name;
    /// A column with no name joins the table only if it holds something.
    bool named;
  };

  /// `profile` must outlive it.
  Layout(std::span<const std::string_view> header, const Profile& profile);
  /// The same, but kept from this thread's last call if it can be: a feed's requests all have one header.
  static std::shared_ptr<const Layout> of(std::span<const std::string_view> header, const Profile& profile);

  [[nodiscard]] std::size_t cell(Field field) const { return cells[static_cast<std::size_t>(field)]; }
  [[nodiscard]] bool has(Field field) const { return cell(field) != names.size(); }
  /// As the file has it; for an absent column, the field's own.
  [[nodiscard]] std::string_view name(Field field) const {
    return has(field) ? names[cell(field)] : kFieldNames[static_cast<std::size_t>(field)];
  }
  /// The file's name for a column that the engine calls `field`.
  [[nodiscard]] std::string name_for(const std::string& field) const;

  /// The fields without which no row could be booked.
  [[nodiscard]] std::vector<std::string_view> missing(bool needs_time = true) const;
  [[nodiscard]] std::size_t fields_found() const;

  std::vector<std::string> names;
  std::array<std::size_t, kFieldNames.size()> cells{};
  std::vector<FeePart> fee;
  std::vector<Rule> rules;
  std::vector<Attribute> attributes;
  /// A name that two columns share, where it matters which is meant.
  std::string repeated;
  /// What the profile itself asks for and the file does not have.
  std::vector<std::string> unmet;
};

}  // namespace deltamatch
