#include "feeds/layout.hpp"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "engine/rows/attributes.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// Hands out a header's columns, each to one purpose.
class Claims {
 public:
  explicit Claims(Layout& layout) : layout_(layout), claimed_(layout.names.size()) {
    std::transform(layout.names.begin(), layout.names.end(), std::back_inserter(folded_), fold);
  }

  /// Claims a column whose name is one of these and then a currency, as `Fee (GBP)`.
  std::size_t claim_with_currency(const ColumnNames& wanted, std::string& currency) {
    for (std::size_t cell = 0; cell < absent(); ++cell) {
      const std::string_view name = layout_.names[cell];
      if (claimed_[cell] || name.size() < 6 || !name.ends_with(')') || name[name.size() - 5] != '(') continue;
      const std::string_view code = name.substr(name.size() - 4, 3);
      if (!std::ranges::all_of(code, absl::ascii_isupper) ||
          std::ranges::count(wanted, fold(name.substr(0, name.size() - 5))) == 0)
        continue;
      currency = code;
      claimed_[cell] = true;
      return cell;
    }
    return absent();
  }

  [[nodiscard]] std::size_t absent() const { return folded_.size(); }
  [[nodiscard]] bool claimed(std::size_t cell) const { return claimed_[cell]; }

  [[nodiscard]] std::size_t find(const ColumnNames& wanted, bool unclaimed_only = false) const {
    for (const std::string& name : wanted) {
      const auto cell = static_cast<std::size_t>(std::ranges::find(folded_, name) - folded_.begin());
      if (cell != absent() && !(unclaimed_only && claimed_[cell])) return cell;
    }
    return absent();
  }

  std::size_t claim(const ColumnNames& wanted, bool may_share) {
    const std::size_t cell = find(wanted, !may_share);
    if (cell == absent()) return cell;
    claimed_[cell] = true;
    if (std::ranges::count(folded_, folded_[cell]) > 1) layout_.repeated = layout_.names[cell];
    return cell;
  }

 private:
  Layout& layout_;
  std::vector<std::string> folded_;
  std::vector<bool> claimed_;
};

std::string column_for(std::string_view purpose, const ColumnNames& names) {
  return fmt::format("column {} for {}", in_quotes(names.empty() ? "" : names.front()), purpose);
}

void claim_fields(const Profile& profile, bool own, Claims& claims, Layout& layout) {
  for (std::size_t field = 0; field < layout.cells.size(); ++field) {
    if (profile.own_columns[field] != own) continue;
    // A second name is kept as an attribute too, since no table has a column for it. An event's column is one
    // on a trade.
    const bool is_attribute = field == static_cast<std::size_t>(Field::kAlias) || field >= kFirstEventField;
    layout.cells[field] =
        is_attribute ? claims.find(profile.columns[field]) : claims.claim(profile.columns[field], own);
    if (own && layout.cells[field] == claims.absent() && !profile.columns[field].empty()) {
      layout.unmet.push_back(column_for(kFieldNames[field], profile.columns[field]));
    }
  }
  if (profile.own_fee != own) return;
  for (const Profile::FeePart& part : profile.fee) {
    std::string currency;
    std::size_t amount = claims.claim(part.column, false);
    if (amount == claims.absent()) amount = claims.claim_with_currency(part.column, currency);
    if (amount != claims.absent())
      layout.fee.push_back({amount, claims.claim(part.currency, true), part.negated, currency});
    if (amount == claims.absent() && own) layout.unmet.push_back(column_for("the fee", part.column));
  }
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
  Claims claims(*this);
  claim_fields(profile, true, claims, *this);
  claim_fields(profile, false, claims, *this);
  for (const Profile::Rule& rule : profile.rules) {
    Rule fitted{&rule, {}, {}};
    for (const auto& condition : rule.when) fitted.tested.push_back(claims.find(condition.column));
    for (const auto& setting : rule.set) fitted.copied.push_back(claims.find(setting.column));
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
}

std::shared_ptr<const Layout> Layout::of(std::span<const std::string_view> header, const Profile& profile) {
  thread_local std::shared_ptr<const Layout> last;
  thread_local std::uint64_t last_profile = 0;
  if (last_profile != profile.serial || !std::ranges::equal(header, last->names)) {
    last = std::make_shared<const Layout>(header, profile);
    last_profile = profile.serial;
  }
  return last;
}

std::string Layout::name_for(const std::string& field) const {
  if (field == "fee" && !fee.empty()) return names[fee.front().amount];
  const auto* found = std::ranges::find(kFieldNames, field);
  return found == kFieldNames.end() ? field
                                    : std::string(name(static_cast<Field>(found - kFieldNames.begin())));
}

std::vector<std::string_view> Layout::missing(bool needs_time) const {
  std::vector<std::string_view> lacking;
  // A file of edits, splits or expiries needs few columns.
  const bool new_trades_only = !has(Field::kAction);
  if (!new_trades_only &&
      (has(Field::kId) || has(Field::kRef) || (has(Field::kSymbol) && fields_found() > 2)))
    return lacking;
  if (needs_time && !has(Field::kTime) && !has(Field::kTradeDate)) lacking.emplace_back("time");
  for (const Field field : {Field::kSymbol, Field::kQuantity, Field::kPrice}) {
    if (!has(field)) lacking.push_back(name(field));
  }
  return lacking;
}

std::size_t Layout::fields_found() const {
  return kFirstEventField -
         static_cast<std::size_t>(std::ranges::count(std::span(cells).first(kFirstEventField), names.size()));
}

}  // namespace deltamatch
