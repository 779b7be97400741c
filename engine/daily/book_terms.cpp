#include "engine/daily/book_terms.hpp"

#include "engine/history/saved.hpp"
#include "engine/rows/instrument_names.hpp"
#include "engine/rows/option_symbol.hpp"
#include "engine/rows/remarks.hpp"

namespace deltamatch {
namespace {

[[gnu::cold]] Fault other_multiplier(Decimal given, Decimal books) {
  return {"multiplier", given.to_string(),
          "is not its book's, " + books.to_string() +
              ": give every source the same, in a multiplier column or under [multipliers] in --config"};
}

[[gnu::cold]] Fault unknown_multiplier(std::string_view symbol) {
  return {"multiplier", "",
          "is not known for the future or option " + in_quotes(symbol) +
              ": set it under [multipliers] in --config, or in --instruments"};
}

[[gnu::cold]] Fault inverse_contract(std::string_view symbol) {
  return {"symbol", std::string(symbol),
          "is an inverse contract, whose P&L is in the coin, and those are not supported: if it is not one, "
          "give its multiplier in --instruments"};
}

[[gnu::cold]] Fault mixed_currency(const BookKey& key) {
  return {"currency", std::string(key.currency),
          "account " + in_quotes(key.account) + " would hold " + in_quotes(key.symbol) +
              " both with and without a currency: give the source that has none a --currency"};
}

[[gnu::cold]] Fault could_overflow(const char* column) {
  return {column, "",
          "could take a quantity, price or amount in its book to 10^19, by pooling, splits or expiries"};
}

}  // namespace

void BookTerms::cover_new_keys() {
  for (auto key = static_cast<KeyId>(terms_.size()); key < daily_.keys.size(); ++key) {
    Terms& terms = terms_.push_back({});
    terms.holding = daily_.keys.holding(key);
    terms.method = settings_.method_for(daily_.keys[key].account);
  }
}

void BookTerms::restore(KeyId key, const SavedBook& saved) {
  cover_new_keys();
  Terms& terms = terms_[key];
  terms = {saved.terms.multiplier,           saved.terms.turnover, saved.terms.trades,
           saved.terms.trades_with_currency, terms.holding,        terms.method};
  if (saved.magnification) magnifications_[key] = *saved.magnification;
  if (saved.mixed_multipliers) mixed_[key] = *saved.mixed_multipliers;
  if (saved.past != 0) pasts_[key] = saved.past;
  for (const SavedRow& opener : saved.rows) enter_past(key, opener.row);
  // Format 1 kept no range, so its lots are all that shows one.
  for (const Lot& lot : saved.state.lots) {
    if (terms.pooled() && lot.multiplier != terms.multiplier)
      mixed_[key] = multipliers_with(key, lot.multiplier);
  }
}

std::vector<KeyId> BookTerms::books_with(unsigned past) const {
  std::vector<KeyId> books;
  for (const auto& [key, own] : pasts_) {
    if ((own & past) != 0) books.push_back(key);
  }
  std::ranges::sort(books);
  return books;
}

void BookTerms::enter_past(KeyId key, const Row& trade) {
  if (!trade.extended) return;
  const TradeView fields = unpack(trade, {});
  const Remarks remarks = Remarks::unpack(fields.remarks);
  const unsigned before = past(key);
  const unsigned after =
      before | (fields.from_format_1 ? kFromFormat1 : 0) | (remarks.may_warn() ? kMayWarn : 0) |
      (remarks.currency_implied ? kCurrencyImplied : 0) | (fields.original_quantity ? kCarried : 0);
  if (after == before) return;
  undo_.record([this, key, before] { pasts_[key] = static_cast<std::uint8_t>(before); });
  pasts_[key] = static_cast<std::uint8_t>(after);
}

std::optional<Decimal> BookTerms::configured_multiplier(KeyId key) {
  if (settings_.multipliers.empty()) return std::nullopt;
  const auto [known, first] = configured_multipliers_.try_emplace(daily_.keys.all_accounts(key));
  if (first) known->second = settings_.multiplier_for(daily_.keys[key].symbol);
  return known->second;
}

std::vector<KeyId> BookTerms::traded_in(KeyId holding) const {
  std::vector<KeyId> books;
  daily_.keys.for_each_in(holding, [&](KeyId key) {
    if (terms_[key].trades > 0) books.push_back(key);
  });
  return books;
}

std::optional<Decimal> BookTerms::usual_multiplier(KeyId holding) {
  const std::vector<KeyId> books = traded_in(holding);
  return books.empty() ? configured_multiplier(holding) : terms_[books.front()].multiplier;
}

std::optional<Fault> BookTerms::check_trade(const Row& trade, bool derivative, Decimal& multiplier) {
  const Terms& terms = terms_[trade.key];
  std::optional<Decimal> known = trade.has_multiplier ? trade.multiplier() : configured_multiplier(trade.key);
  if (terms.trades > 0) {
    if (known && *known != terms.multiplier) return other_multiplier(*known, terms.multiplier);
    multiplier = terms.multiplier;
  } else {
    if (!known && !has_ever_traded(trade.key) && terms.multiplier != 0) known = terms.multiplier;
    if (!known && OptionSymbol::parse(daily_.keys[trade.key].symbol)) known = OptionSymbol::kUsualMultiplier;
    if (!known && is_inverse_contract(daily_.keys[trade.key].symbol))
      return inverse_contract(daily_.keys[trade.key].symbol);
    if (derivative && !known) return unknown_multiplier(daily_.keys[trade.key].symbol);
    multiplier = known.value_or(1);
  }
  if (mixes_currencies(trade.key)) return mixed_currency(daily_.keys[trade.key]);
  return check_limits(trade, multiplier);
}

std::optional<Fault> BookTerms::check_limits(const Row& trade, Decimal multiplier) const {
  const bool safe = is_small(trade) && multiplier == 1;
  if (!safe && !worth_is_in_range(trade.figures().quantity, {trade.figures().price, multiplier})) {
    return Fault{"quantity", trade.figures().quantity.to_string(), "makes the trade worth 10^18 or more"};
  }
  const Terms& terms = terms_[trade.key];
  if (!terms.pooled() && magnifications_.empty()) return std::nullopt;
  if (terms.pooled() && trade.named_lot) {
    return Fault{"lot", std::string(unpack(trade, {}).lot),
                 "cannot be named under the average method, which pools lots"};
  }
  const KeyId all_accounts = daily_.keys.all_accounts(trade.key);
  if (!terms.pooled() && !magnifications_.contains(terms.holding) &&
      !magnifications_.contains(all_accounts)) {
    return std::nullopt;
  }
  Turnover turnover = terms.turnover;
  turnover.add(trade, multiplier);
  const auto fits = [&](const MultiplierRange& multipliers) {
    return cannot_overflow(turnover, multipliers, magnification(terms.holding), magnification(all_accounts));
  };
  if (fits(multipliers_with(trade.key, multiplier))) return std::nullopt;
  return could_overflow(fits({}) ? "multiplier" : "quantity");
}

std::optional<Fault> BookTerms::check_event(const Row& action, const Row* replaced) const {
  const KeyId scope = terms_[action.key].holding;
  Magnification current = magnification(scope);
  if (replaced != nullptr && terms_[replaced->key].holding == scope)
    current = current.without(unpack(*replaced, {}));
  const auto next = current.with(unpack(action, {}));
  bool fits = next.has_value();
  const auto after = [&](KeyId other) {
    return other == scope ? next.value_or(current) : magnification(other);
  };
  daily_.keys.for_each_in(scope, [&](KeyId key) {
    fits = fits && cannot_overflow(terms_[key].turnover, multipliers_with(key, terms_[key].multiplier),
                                   after(terms_[key].holding), after(daily_.keys.all_accounts(key)));
  });
  if (fits) return std::nullopt;
  return could_overflow(action.action == Action::kSplit ? "ratio" : "price");
}

std::optional<Fault> BookTerms::check_amended(const Row& before, const Row& after, bool multiplier_given) {
  if (after.action != Action::kNew) return check_event(after, &before);
  // A trade that moves must fit where it goes. One that stays may differ, so that a book can be mended a
  // trade at a time.
  const Terms& terms = terms_[after.key];
  if (!multiplier_given && after.key != before.key) {
    const bool same_symbol = daily_.keys.all_accounts(after.key) == daily_.keys.all_accounts(before.key);
    const auto configured = same_symbol ? std::nullopt : configured_multiplier(after.key);
    const Decimal expected = terms.trades > 0 ? terms.multiplier : configured.value_or(after.multiplier());
    if (after.multiplier() != expected) return other_multiplier(after.multiplier(), expected);
  }
  if (terms.holding != terms_[before.key].holding && mixes_currencies(after.key))
    return mixed_currency(daily_.keys[after.key]);
  return check_limits(after, after.multiplier());
}

Magnification BookTerms::magnification(KeyId scope) const {
  const auto found = magnifications_.find(scope);
  return found == magnifications_.end() ? Magnification() : found->second;
}

void BookTerms::magnify(KeyId scope, const Magnification& next) {
  undo_.record([this, scope, before = magnification(scope), known = magnifications_.contains(scope)] {
    magnifications_[scope] = before;
    if (!known) magnifications_.erase(scope);
  });
  magnifications_[scope] = next;
  daily_.keys.for_each_in(scope, [&](KeyId key) {
    if (key < terms_.size()) changing(key).is_plain = false;
  });
}

MultiplierRange BookTerms::multipliers_with(KeyId key, Decimal multiplier) const {
  const Terms& terms = terms_[key];
  if (!terms.pooled() || terms.trades == 0) return {};
  return mixed_multipliers(key)
      .value_or(MultiplierRange{terms.multiplier, terms.multiplier})
      .with(multiplier);
}

void BookTerms::enter_multiplier(KeyId key, Decimal multiplier) {
  const MultiplierRange next = multipliers_with(key, multiplier);
  const bool was_mixed = mixed_.contains(key);
  if (!was_mixed && next.lowest == next.highest) return;
  undo_.record([this, key, was_mixed, before = mixed_[key]] {
    was_mixed ? void(mixed_[key] = before) : void(mixed_.erase(key));
  });
  next.lowest == next.highest ? void(mixed_.erase(key)) : void(mixed_[key] = next);
}

void BookTerms::remember(Terms& terms) {
  undo_.record([&terms, before = terms] { terms = before; });
}

void BookTerms::enter(const Row& row) {
  if (row.action != Action::kNew) return enter_event(row);
  enter_past(row.key, row);
  Terms& terms = changing(row.key);
  if (terms.pooled()) enter_multiplier(row.key, row.multiplier());
  if (!terms.is_plain || terms.multiplier != row.multiplier()) {
    terms.multiplier = row.multiplier();
    terms.is_plain = !terms.pooled() &&
                     configured_multiplier(row.key).value_or(terms.multiplier) == terms.multiplier &&
                     !has_events(terms.holding) && !has_events(daily_.keys.all_accounts(row.key));
  }
  count(row, terms);
}

void BookTerms::inherit_multiplier(KeyId from, KeyId to) {
  if (!has_ever_traded(to) && terms_[from].multiplier != 0) changing(to).multiplier = terms_[from].multiplier;
}

void BookTerms::enter_event(const Row& action) {
  const KeyId scope = terms_[action.key].holding;
  const Magnification current = magnification(scope);
  magnify(scope, current.with(unpack(action, {})).value_or(current));
}

void BookTerms::withdraw(const Row& row) {
  const KeyId holding = terms_[row.key].holding;
  if (row.action != Action::kNew) {
    magnify(holding, magnification(holding).without(unpack(row, {})));
    return;
  }
  Terms& terms = changing(row.key);
  terms.is_plain = --terms.trades > 0 && terms.is_plain;
  if (holding != row.key) --changing(holding).trades_with_currency;
}

}  // namespace deltamatch
