#include "config/rules_file.hpp"

#include <absl/time/civil_time.h>

#include "toml/toml_table.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

using namespace toml_table;

Decimal amount_at(const toml::node& node) {
  const Decimal amount = decimal(node);
  if (amount < 0 || amount >= kFigureLimit) fail(node.source(), "must be from 0, and below 10^15");
  return amount;
}

Tolerance tolerance_at(const toml::node& node) {
  if (!node.is_string() || !text(node).ends_with('%')) return {amount_at(node)};
  const std::string given = text(node);
  const auto percent = Decimal::parse(trim(std::string_view(given).substr(0, given.size() - 1)));
  if (!percent || *percent < 0 || *percent > 100) fail(node.source(), "must be from 0% to 100%");
  return {0, scale(*percent, 1, 100)};
}

Date date_at(const toml::node& node) {
  absl::CivilDay day;
  if (const auto* date = node.as_date()) {
    day = absl::CivilDay(date->get().year, date->get().month, date->get().day);
  } else if (!absl::ParseCivilTime(text(node), &day)) {
    fail(node.source(), "must be a date, as 2026-03-02");
  }
  return date_from(day - absl::CivilDay());
}

}  // namespace

Rules read_rules_file(const std::string& path) {
  return rules_in(parse_file(path));
}

Rules rules_in(const toml::table& file) {
  allow_only(file, {"tolerance", "window", "aliases", "ignore", "from"});
  Rules rules;
  const toml::table& tolerances = section(file, "tolerance");
  allow_only(tolerances, {"quantity", "price", "fee", "average", "cash"});
  for (const auto& [name, tolerance] : {std::pair("quantity", &rules.quantity),
                                        {"price", &rules.price},
                                        {"fee", &rules.fee},
                                        {"average", &rules.average}}) {
    if (const auto* given = tolerances.get(name)) *tolerance = tolerance_at(*given);
  }
  if (const auto* cash = tolerances.get("cash")) rules.cash = amount_at(*cash);

  const toml::table& window = section(file, "window");
  allow_only(window, {"days", "seconds"});
  if (const auto* days = window.get("days")) rules.days = std::chrono::days(integer(*days, 0, 366));
  if (const auto* seconds = window.get("seconds"))
    rules.time = std::chrono::seconds(integer(*seconds, 0, 100'000'000));
  if (const auto* first = file.get("from")) rules.first_date = date_at(*first);

  for (const toml::node* column : list(file, "ignore")) {
    const std::string name = text(*column);
    if (name != "id" && name != "account" && name != "currency")
      fail(column->source(), "only id, account and currency can be ignored");
    (name == "id" ? rules.by_id : name == "account" ? rules.has_account : rules.has_currency) = false;
  }
  const toml::table& aliases = section(file, "aliases");
  allow_only(aliases, {"accounts", "symbols"});
  for (const auto& [name, names] : {std::pair("accounts", &rules.accounts), {"symbols", &rules.symbols}}) {
    for (const auto& [from, to] : section(aliases, name)) names->emplace(from.str(), trim(text(to)));
  }
  return rules;
}

}  // namespace deltamatch
