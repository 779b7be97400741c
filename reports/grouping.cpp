#include "reports/grouping.hpp"

#include <fmt/format.h>
#include "values/nearest.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kMostParts = 4000;
constexpr auto kGroupingNames =
    std::to_array<std::string_view>({"account", "symbol", "group", "day", "month", "year"});

}  // namespace

Grouping::Grouping(const ReportScope& scope) : scope_(scope) {
  for (const std::string& name : scope.options.by) columns_.push_back(column_named(name));
  has_attributes_ = has(Kind::kAttribute);
  if (has(Kind::kGroup) && scope.options.groups.empty())
    throw InputError(
        "there are no groups: name each one's accounts under [groups] in --config, or in Python as groups=");

  using namespace std::chrono;
  for (ends_.push_back(scope.from - days(1)); ends_.back() < scope.to;) {
    const year_month_day next = ends_.back() + days(1);
    const Date end = is_daily()          ? Date(next)
                     : has(Kind::kMonth) ? Date(next.year() / next.month() / last)
                     : has(Kind::kYear)  ? Date(next.year() / December / last)
                                         : scope.to;
    ends_.push_back(std::min(end, scope.to));
    if (ends_.size() > kMostParts + 1)
      throw InputError(fmt::format("{} to {} has over {} days or months: give a shorter period",
                                   to_string(scope.from), to_string(scope.to), kMostParts));
  }
}

Grouping::Column Grouping::column_named(const std::string& name) const {
  if (const auto* own = std::ranges::find(kGroupingNames, name); own != kGroupingNames.end())
    return {static_cast<Kind>(own - kGroupingNames.begin())};
  const NameTable& attributes = scope_.core.daily().attributes;
  if (const auto attribute = attributes.find(name)) return {Kind::kAttribute, *attribute};
  std::vector<std::string> known(kGroupingNames.begin(), kGroupingNames.end());
  for (std::size_t at = 0; at < attributes.size(); ++at) known.push_back(printable(attributes[at]));
  throw InputError(fmt::format("cannot group by {}: the choices are {}{}", in_quotes(name),
                               fmt::join(known, ", "), did_you_mean(name, known)));
}

std::string Grouping::group_of(std::string_view account) const {
  const auto found = best_fit(scope_.options.groups, account);
  return found == scope_.options.groups.end() ? "" : found->second;
}

bool Grouping::puts_together(std::string_view account, std::string_view other) const {
  return !has(Kind::kAccount) && (!has(Kind::kGroup) || group_of(account) == group_of(other));
}

std::vector<std::string> Grouping::labels_of(const BookKey& book, Slot opened_by, std::string_view currency,
                                             Findings& findings) const {
  std::vector<std::string> labels;
  for (const Column& column : columns_) {
    std::string& label = labels.emplace_back();
    if (column.kind == Kind::kAccount) label = book.account;
    if (column.kind == Kind::kSymbol) label = book.symbol;
    if (column.kind == Kind::kGroup) label = group_of(book.account);
    if (column.kind == Kind::kGroup && label.empty()) {
      findings.doubt("no group", {book.account, "", ""}, [&] {
        return "the account " + in_quotes(book.account) + " is in none of [groups], so its row has no name";
      });
    }
    if (column.kind != Kind::kAttribute) continue;
    for_each_attribute(scope_.core.daily().view(opened_by).attributes,
                       [&](AttributeColumn attribute, std::string_view value) {
                         if (attribute == column.attribute) label = value;
                       });
  }
  labels.emplace_back(currency);
  return labels;
}

std::vector<std::string> Grouping::with_dates(std::vector<std::string> labels, std::size_t part) const {
  const std::string date = to_string(ends_[part + 1]);
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const Kind kind = columns_[at].kind;
    if (kind == Kind::kDay || kind == Kind::kMonth || kind == Kind::kYear)
      labels[at] = date.substr(0, kind == Kind::kDay ? date.size() : kind == Kind::kMonth ? 7 : 4);
  }
  return labels;
}

}  // namespace deltamatch
