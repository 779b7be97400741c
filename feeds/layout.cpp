#include "feeds/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "values/text.hpp"

namespace deltamatch {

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
  const auto is_set = [&](Field field) {
    return std::ranges::any_of(rules, [&](const Rule& fitted) {
      return std::ranges::count(fitted.rule->set, field, &Profile::Rule::Setting::field) > 0 &&
             (fitted.title_source ||
              std::ranges::count(fitted.copied, names.size()) < std::ssize(fitted.copied));
    });
  };
  if (!lacking.empty() && (is_set(Field::kTime) || is_set(Field::kTradeDate))) lacking.clear();
  // A report of what is held may have no dates, so that its profile gives the day.
  const auto gives_day = [](const Rule& fitted) {
    return std::ranges::count(fitted.rule->set, Field::kTradeDate, &Profile::Rule::Setting::field) > 0;
  };
  if (has_opening_lots && std::ranges::any_of(rules, gives_day)) lacking.clear();
  const bool has_other_price =
      (is_order_history && has(Field::kAveragePrice)) || (has_opening_lots && has(Field::kTotalCost));
  for (const auto& [field, has_other] : {std::pair(Field::kSymbol, has(Field::kUnderlying)),
                                         {Field::kQuantity, is_order_history},
                                         {Field::kPrice, has_other_price}}) {
    if (!has(field) && !has_other && !is_set(field)) lacking.push_back(name(field));
  }
  return lacking;
}

std::string Layout::describe(const Rival& rival) const {
  const std::string_view field = kFieldNames[static_cast<std::size_t>(rival.field)];
  return fmt::format(
      "two columns called {} and {} could each be the {}: choose with --column '{}=#{}' or '{}=#{}', or "
      "rename one",
      in_quotes(names[rival.cell]), in_quotes(names[rival.other]), field, field, rival.cell + 1, field,
      rival.other + 1);
}

std::vector<std::size_t> Layout::kind_cells() const {
  std::vector<std::size_t> found;
  for (const Field field : {Field::kAction, Field::kSide, Field::kStatus}) {
    if (has(field)) found.push_back(cell(field));
  }
  std::vector<std::size_t> tests(names.size());
  for (const Rule& rule : rules) {
    for (const std::size_t at : rule.tested) ++tests[at];
  }
  if (const auto most = std::ranges::max_element(tests); found.empty() && most != tests.end() && *most > 0)
    found.push_back(static_cast<std::size_t>(most - tests.begin()));
  return found;
}

bool Layout::reads(Field field) const {
  if (field == Field::kFilled || field == Field::kAveragePrice) return has(field) && is_order_history;
  if (field == Field::kValue) return has(field) && cell(field) != cell(Field::kAmount);
  return has(field);
}

bool Layout::is_of_fill(Field field) const {
  const std::string folded = fold(name(field));
  return has(field) && (folded.starts_with("last") || folded.starts_with("exec") || folded == "fillqty" ||
                        folded == "fillprice" || folded == "fillid");
}

bool Layout::has_side() const {
  const auto sets_side = [](const Rule& fitted) {
    return std::ranges::any_of(fitted.rule->set, [](const auto& setting) {
      return setting.field == Field::kSide || setting.field == Field::kAction;
    });
  };
  return has(Field::kSide) || has(Field::kAction) || has_opening_lots ||
         std::ranges::any_of(rules, sets_side);
}

std::size_t Layout::fields_found() const {
  return kFirstEventField -
         static_cast<std::size_t>(std::ranges::count(std::span(cells).first(kFirstEventField), names.size()));
}

}  // namespace deltamatch
