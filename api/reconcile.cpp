#include "api/reconcile.hpp"

#include "engine/queries.hpp"

namespace deltamatch {

std::vector<std::string> leave_out_lacking(const Core& side, Rules& rules) {
  const DailyTable& daily = side.daily();
  bool has_rows = false;
  bool has_account = false;
  bool has_currency = false;
  for (KeyId key = 0; key < daily.keys.size(); ++key) {
    if (side.ledger().terms[key].trades == 0) continue;
    has_rows = true;
    has_account = has_account || rules.common(daily.keys[key]).account != "default";
    has_currency = has_currency || !daily.keys[key].currency.empty();
  }
  std::vector<std::string> lacking;
  if (!has_rows) return lacking;
  const bool has_date = daily.slots() == 0 || daily.latest_time() != Time(kNoDate).time_since_epoch().count();
  for (const auto& [name, has, in_key] : {std::tuple("account", has_account, &rules.has_account),
                                          {"currency", has_currency, &rules.has_currency},
                                          {"trade date", has_date, &rules.has_date}}) {
    if (!has && std::exchange(*in_key, false)) lacking.emplace_back(name);
  }
  if (!has_date) rules.time = -1;
  return lacking;
}

Holdings holdings_of(const Core& ours) {
  Holdings holdings;
  for_each_unmatched(ours, {}, [&](Seq /*seq*/, const Lot& lot) {
    const BookKey key = ours.daily().keys[ours.daily()[lot.slot].key];
    holdings[{std::string(key.account), std::string(key.symbol), std::string(key.currency)}] +=
        lot.side == Side::kBuy ? lot.quantity : -lot.quantity;
  });
  return holdings;
}

std::vector<Finding> compare_holdings(const Holdings& ours, const Holdings& theirs, Rules rules,
                                      std::size_t& agreed) {
  const auto common = [&](const auto& entry) {
    return rules.common({entry.first[0], entry.first[1], entry.first[2]});
  };
  for (const Holdings* side : {&ours, &theirs}) {
    if (side->empty()) continue;
    rules.has_account &=
        std::ranges::any_of(*side, [&](const auto& entry) { return common(entry).account != "default"; });
    rules.has_currency &=
        std::ranges::any_of(*side, [&](const auto& entry) { return !common(entry).currency.empty(); });
  }
  std::map<BookKey, std::array<Decimal, 2>> books;
  for (const Holdings* side : {&ours, &theirs}) {
    for (const auto& entry : *side) {
      const auto quantity = entry.second.to_decimal();
      if (!quantity)
        throw InputError("the position in " + in_quotes(entry.first[1]) + " is too large to compare");
      books[rules.in_key(common(entry))][static_cast<std::size_t>(side == &theirs)] += *quantity;
    }
  }
  std::vector<Finding> breaks;
  for (const auto& [key, quantities] : books) {
    const auto [our, their] = quantities;
    if (rules.quantity.allows(our, their)) {
      ++agreed;
      continue;
    }
    const bool on_both = our != 0 && their != 0;
    auto& cells = breaks.emplace_back().cells;
    cells = {on_both    ? "mismatch"
             : our == 0 ? "only_theirs"
                        : "only_ours",
             on_both ? "quantity" : "", std::string(key.account), std::string(key.symbol),
             std::string(key.currency)};
    cells[Finding::kFirstFigure] = our.to_string();
    cells[Finding::kFirstFigure + 3] = their.to_string();
  }
  return breaks;
}

}  // namespace deltamatch
