#include "deltamatch/reconcile.hpp"
#include "reconcile/rules.hpp"

namespace deltamatch {

Reconciliation reconcile(const Holdings& ours, const Holdings& theirs, Rules rules) {
  const auto common = [&](const auto& entry) {
    return common_book(rules, {entry.first[0], entry.first[1], entry.first[2]});
  };
  for (const Holdings* side : {&ours, &theirs}) {
    if (side->empty()) continue;
    rules.has_account &=
        std::ranges::any_of(*side, [&](const auto& entry) { return common(entry).account != "default"; });
    rules.has_currency &=
        std::ranges::any_of(*side, [&](const auto& entry) { return !common(entry).currency.empty(); });
  }
  std::map<BookKey, std::array<Decimal, 2>> books;
  for (const std::size_t side : {0U, 1U}) {
    for (const auto& entry : side == 0 ? ours : theirs) {
      const auto quantity = entry.second.to_decimal();
      if (!quantity)
        throw InputError("the position in " + in_quotes(entry.first[1]) + " is too large to compare");
      books[compared_book(rules, common(entry))][side] += *quantity;
    }
  }
  Reconciliation result;
  for (const auto& [key, quantities] : books) {
    const auto [our, their] = quantities;
    if (rules.quantity.allows(our, their)) {
      ++result.pairs_by_pass[static_cast<std::size_t>(Pass::kOneToOne)];
      continue;
    }
    Break& found = result.breaks.emplace_back();
    found.kind = our == 0     ? Break::Kind::kOnlyTheirs
                 : their == 0 ? Break::Kind::kOnlyOurs
                              : Break::Kind::kMismatch;
    if (found.kind == Break::Kind::kMismatch) found.fields = {Break::Field::kQuantity};
    found.account = key.account;
    found.symbol = key.symbol;
    found.currency = key.currency;
    found.ours.quantity = our;
    found.theirs.quantity = their;
  }
  return result;
}

}  // namespace deltamatch
