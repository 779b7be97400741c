#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>

#include "engine/rows/attributes.hpp"
#include "feeds/layout.hpp"
#include "feeds/unread_columns.hpp"
#include "values/text.hpp"

/// Decides which of a header's columns holds what.
namespace deltamatch {
namespace {

constexpr std::size_t place_of(Field field) {
  return static_cast<std::size_t>(field);
}

/// Hands out a header's columns, each to one purpose.
class Claims {
 public:
  Claims(Layout& layout, const Profile& profile)
      : layout_(layout), claimed_(layout.names.size()), own_width_(layout.names.size()) {
    for (const Profile::Join& join : profile.joins) {
      for (const auto& role : join.with) own_width_ = std::min(own_width_, first_of_role(fold(role.name)));
    }
    for (const std::string& name : layout.names) {
      folded_.push_back(fold(name));
      units_.push_back(HeaderUnit::of(name).value_or(HeaderUnit()));
      layout.currencies.push_back(units_.back().currency);
    }
    units_.emplace_back();
    layout.currencies.emplace_back();
  }

  [[nodiscard]] std::size_t absent() const { return folded_.size(); }
  [[nodiscard]] bool claimed(std::size_t cell) const { return claimed_[cell]; }
  [[nodiscard]] const HeaderUnit& unit(std::size_t cell) const { return units_[cell]; }
  void release(std::size_t cell) {
    if (cell != absent()) claimed_[cell] = false;
  }

  /// A header with a unit comes after all that have just the name.
  [[nodiscard]] std::size_t find(const ColumnNames& wanted, bool unclaimed_only = false) const {
    for (const bool has_unit : {false, true}) {
      for (const std::string& name : wanted) {
        const std::size_t cell = locate(name, has_unit);
        if (cell != absent() && !(unclaimed_only && claimed_[cell])) return cell;
      }
    }
    return absent();
  }

  /// With a `field`, other columns of the same name are noted as its rivals, unless just one is spelt as in
  /// `exact`.
  std::size_t claim(const ColumnNames& wanted, bool may_share, std::optional<Field> field = {},
                    std::span<const std::string> exact = {}) {
    std::size_t cell = find(wanted, !may_share);
    if (cell == absent()) return cell;
    const bool is_by_name = std::ranges::count(wanted, folded_[cell]) > 0;
    std::vector<std::size_t> alike;
    for (std::size_t other = 0; other < absent(); ++other) {
      if (is_by_name
              ? folded_[other] == folded_[cell]
              : units_[other].name == units_[cell].name && std::ranges::count(wanted, units_[cell].name) > 0)
        alike.push_back(other);
    }
    const auto is_exact = [&](std::size_t one) { return std::ranges::count(exact, layout_.names[one]) > 0; };
    if (std::ranges::count_if(alike, is_exact) == 1) alike = {cell = *std::ranges::find_if(alike, is_exact)};
    claimed_[cell] = true;
    for (const std::size_t other : alike) {
      if (other == cell || !field) continue;
      layout_.rivals.push_back({*field, cell, other});
      if (layout_.names[other] == layout_.names[cell]) layout_.repeated = layout_.names[cell];
    }
    return cell;
  }

 private:
  /// A joined row's columns repeat the file's own, each after the role's name and a dot.
  [[nodiscard]] std::size_t first_of_role(std::string_view role) const {
    const auto is_first = [&](std::string_view name) {
      const std::size_t dot = name.find('.');
      return dot != std::string_view::npos && name.substr(dot + 1) == layout_.names.front() &&
             fold(name.substr(0, dot)) == role;
    };
    return static_cast<std::size_t>(std::ranges::find_if(layout_.names, is_first) - layout_.names.begin());
  }

  [[nodiscard]] std::size_t locate(const std::string& name, bool has_unit) const {
    const std::size_t mark = name.find_first_of("#+");
    const std::string_view bare = std::string_view(name).substr(0, mark);
    const std::size_t step =
        mark == std::string::npos ? 0 : std::strtoul(name.c_str() + mark + 1, nullptr, 10);
    if (mark != std::string::npos && name[mark] == '#')
      return step - 1 >= own_width_ ? absent()
                                    : std::min((mark == 0 ? 0 : first_of_role(bare)) + step - 1, absent());
    std::size_t cell = 0;
    while (cell < absent() && (has_unit ? bare.empty() || units_[cell].name != bare : folded_[cell] != bare))
      ++cell;
    return std::min(cell + step, absent());
  }

  Layout& layout_;
  std::vector<std::string> folded_;
  std::vector<HeaderUnit> units_;
  std::vector<bool> claimed_;
  /// Without the columns of joined rows.
  std::size_t own_width_;
};

std::string column_for(std::string_view purpose, const ColumnNames& names) {
  return fmt::format("column {} for {}", in_quotes(names.empty() ? "" : names.front()), purpose);
}

void claim_field(std::size_t field, const ColumnNames& names, bool own, std::span<const std::string> exact,
                 Claims& claims, Layout& layout) {
  // A second name is kept as an attribute too, since no table has a column for it. An event's column is one
  // on a trade.
  const bool is_attribute = field == place_of(Field::kAlias) || field >= kFirstEventField;
  const bool is_needed = field != place_of(Field::kOrder) && field != place_of(Field::kSeq);
  layout.cells[field] =
      is_attribute
          ? claims.find(names, !own &&
                                   (field >= place_of(Field::kExpiry) || field == place_of(Field::kAmount)) &&
                                   field != place_of(Field::kAmountCurrency))
          : claims.claim(names, own, is_needed ? std::optional(static_cast<Field>(field)) : std::nullopt,
                         exact);
  // `Account (GBP)` is a balance.
  if (!own && field == place_of(Field::kAccount) && !layout.currencies[layout.cells[field]].empty())
    claims.release(std::exchange(layout.cells[field], claims.absent()));
}

bool claim_fee(const Profile::FeePart& part, Claims& claims, Layout& layout) {
  const std::size_t amount = claims.claim(part.column, false, Field::kFee);
  if (amount == claims.absent()) return false;
  const std::string& currency = layout.currencies[amount];
  layout.fee.push_back({amount, claims.claim(part.currency, true), part.negated, part.absolute,
                        currency == "$" ? "" : currency});
  return true;
}

void claim_fields(const Profile& profile, bool own, Claims& claims, Layout& layout) {
  for (std::size_t field = 0; field < layout.cells.size(); ++field) {
    if (profile.own_columns[field] != own) continue;
    claim_field(field, profile.columns[field], own, profile.exact_columns[field], claims, layout);
    if (own && layout.cells[field] == claims.absent() && !profile.columns[field].empty()) {
      layout.unmet.push_back(column_for(kFieldNames[field], profile.columns[field]));
    }
  }
  if (profile.own_fee != own) return;
  for (const Profile::FeePart& part : profile.fee) {
    if (!claim_fee(part, claims, layout) && own) layout.unmet.push_back(column_for("the fee", part.column));
  }
}

/// In such a report `Price` is today's, and `Date` may be the report's.
void find_opening_lots(const Profile& profile, Claims& claims, Layout& layout) {
  const auto has_own = [&](Field field) {
    return claims.find(profile.lot_columns[place_of(field)]) != claims.absent();
  };
  const bool has_cost = has_own(Field::kPrice) || has_own(Field::kTotalCost);
  // Fills may name the lot that each one closes.
  const bool lists_trades = (layout.has(Field::kPrice) && layout.has(Field::kSide) &&
                             (layout.has(Field::kTime) || layout.has(Field::kTradeDate))) ||
                            profile.own_columns[place_of(Field::kSide)];
  const bool is_report = (has_own(Field::kTradeDate) && !lists_trades) ||
                         (!layout.has(Field::kPrice) && !layout.has(Field::kSide));
  const bool is_closed =
      claims.find({"datesold", "solddate", "saledate", "selldate", "dateclosed", "closeddate", "closedate",
                   "datedisposed", "proceeds", "saleprice", "salesprice", "sellprice"}) != claims.absent();
  layout.has_opening_lots = profile.opening_lots || (!profile.is_of_broker && has_cost && is_report &&
                                                     !is_closed && !layout.has(Field::kAction));
  if (!layout.has_opening_lots) return;
  for (const Field field : {Field::kTradeDate, Field::kPrice, Field::kTotalCost, Field::kQuantity}) {
    if (profile.own_columns[place_of(field)] || (!has_own(field) && (field != Field::kPrice || !has_cost)))
      continue;
    claims.release(layout.cell(field));
    claim_field(place_of(field), profile.lot_columns[place_of(field)], false, {}, claims, layout);
  }
}

void claim_rarer_names(const Profile& profile, Claims& claims, Layout& layout) {
  const auto try_field = [&](std::size_t field) {
    if (layout.cells[field] != claims.absent() || profile.own_columns[field]) return false;
    claim_field(field, profile.more_columns[field], false, {}, claims, layout);
    return layout.cells[field] != claims.absent();
  };
  bool& was_unreadable = layout.has_rarer_names;
  for (const Field field : {Field::kSymbol, Field::kQuantity, Field::kPrice}) {
    if (field != Field::kPrice || !layout.has_opening_lots)
      was_unreadable = try_field(place_of(field)) || was_unreadable;
  }
  if (!layout.has(Field::kTime) && !layout.has(Field::kTradeDate))
    was_unreadable =
        try_field(place_of(Field::kTime)) || try_field(place_of(Field::kTradeDate)) || was_unreadable;
  // An exchange's `amount` is the quantity, if another column has the money and so will show whether that is
  // right.
  ColumnNames money = profile.columns[place_of(Field::kAmount)];
  std::erase(money, "amount");
  money.emplace_back("cost");
  if (!layout.has(Field::kQuantity) && !layout.has(Field::kFilled) && layout.has(Field::kPrice) &&
      claims.find(money) != claims.absent()) {
    claim_field(place_of(Field::kQuantity), {"amount"}, false, {}, claims, layout);
    if (layout.has(Field::kQuantity)) layout.cells[place_of(Field::kAmount)] = claims.find(money);
  }
  for (std::size_t field = 0; was_unreadable && field < layout.cells.size(); ++field) {
    if (!layout.has_opening_lots || (field != place_of(Field::kPrice) && field != place_of(Field::kTime)))
      try_field(field);
  }
  if (layout.fee.empty() && !profile.own_fee && !profile.fee.empty())
    claim_fee({profile.more_fee, profile.fee.front().currency}, claims, layout);
}

/// A file of fills may have its order's running figures beside each fill's own.
bool lists_orders(const Profile& profile, const Layout& layout) {
  if (profile.own_columns[place_of(Field::kFilled)]) return layout.has(Field::kFilled);
  return layout.has(Field::kFilled) && !profile.is_of_broker &&
         !profile.own_columns[place_of(Field::kQuantity)] && !layout.is_of_fill(Field::kQuantity) &&
         (layout.has(Field::kStatus) || !layout.has(Field::kQuantity) ||
          (layout.has(Field::kAveragePrice) && !layout.is_of_fill(Field::kPrice)));
}

void name_attributes(const Claims& claims, Layout& layout) {
  // A table of our own has a `seq`, and its lots keep what moved them.
  const bool is_ours = layout.has(Field::kSeq);
  absl::flat_hash_set<std::string> taken;
  for (std::size_t cell = 0; cell < layout.names.size(); ++cell) {
    if (claims.claimed(cell)) continue;
    const std::string& given = layout.names[cell];
    std::string name = given.empty() ? "column_" + std::to_string(cell + 1) : given;
    // Under its own name it would be taken for the field when the output is read again.
    const auto is_field = [&](std::string_view field) { return fold(field) == fold(name); };
    if (is_field("seq") || name == "__remarks" || (name == kMovedBy && !is_ours) ||
        std::ranges::any_of(kColumnNames<column::kDaily | column::kUnmatched>, is_field))
      name.insert(0, "source_");
    if (taken.contains(name)) name += '_' + std::to_string(cell + 1);
    taken.insert(name);
    layout.attributes.push_back({cell, std::move(name), !given.empty()});
  }
}

}  // namespace

Layout::Layout(std::span<const std::string_view> header, const Profile& profile) {
  for (const std::string_view name : header) names.emplace_back(trim(name));
  Claims claims(*this, profile);
  claim_fields(profile, true, claims, *this);
  claim_fields(profile, false, claims, *this);
  if (has(Field::kSeq) && profile.name == "deltamatch") {
    // Its attributes were read once already, and a lot is only part of its trade.
    std::fill(cells.begin() + place_of(Field::kExpiry), cells.end(), claims.absent());
  } else {
    find_opening_lots(profile, claims, *this);
    if (!profile.is_of_broker) claim_rarer_names(profile, claims, *this);
    is_order_history = lists_orders(profile, *this);
    lists_fills =
        is_of_fill(Field::kId) || (has(Field::kQuantity) && fold(name(Field::kQuantity)).starts_with("last"));
  }
  for (const Field field : {Field::kTradeDate, Field::kTime})
    zone = claims.unit(cell(field)).zone ? claims.unit(cell(field)).zone : zone;
  has_time_by_unit =
      has(Field::kTime) && !has_rarer_names && !claims.unit(cell(Field::kTime)).name.empty() &&
      std::ranges::count(profile.columns[place_of(Field::kTime)], fold(name(Field::kTime))) == 0;
  for (const Profile::Rule& rule : profile.rules) {
    Rule fitted{&rule, {}, {}, {}};
    for (const auto& condition : rule.when) fitted.tested.push_back(claims.find(condition.column));
    for (const ColumnNames& source : rule.sources) {
      if (fitted.copied.emplace_back(claims.find(source)) == claims.absent() && source.back() == "title")
        fitted.title_source = fitted.copied.size() - 1;
    }
    const auto lacking = std::ranges::find(fitted.tested, claims.absent());
    if (lacking == fitted.tested.end()) {
      rules.push_back(std::move(fitted));
    } else {
      unmet.push_back(
          column_for("a rule", rule.when[static_cast<std::size_t>(lacking - fitted.tested.begin())].column));
    }
  }
  // A built-in profile covers several versions of an export, so no file has all of its columns.
  if (profile.base != nullptr) {
    for (const std::string& inherited : Layout(header, *profile.base).unmet) std::erase(unmet, inherited);
  }
  for (const std::string& name : profile.ignored) claims.claim({name}, true);
  name_attributes(claims, *this);
  find_unread_columns(profile, *this);
}

}  // namespace deltamatch
