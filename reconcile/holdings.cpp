#include "reconcile/holdings.hpp"

#include <numeric>
#include <set>

#include "engine/queries.hpp"
#include "reconcile/finding.hpp"

namespace deltamatch {
namespace {

/// Well inside a decimal's range, so that sums and differences of two fit too.
Decimal sum_within_range(Decimal left, Decimal right, std::string_view symbol) {
  constexpr Decimal kLimit = 9'000'000'000'000'000'000;
  if (abs(left) >= kLimit || abs(right) >= kLimit)
    throw InputError("the position in " + in_quotes(symbol) + " is too large to compare");
  return left + right;
}

void add_position(HeldPosition& sum, const HeldPosition& more, std::string_view symbol) {
  const auto add = [&](std::optional<Decimal>& total, const std::optional<Decimal>& figure) {
    if (figure) total = sum_within_range(total.value_or(0), *figure, symbol);
  };
  sum.quantity = sum_within_range(sum.quantity, more.quantity, symbol);
  add(sum.cost, more.cost);
  add(sum.cost_with_fees, more.cost_with_fees);
  for (const auto& [date, lot] : more.lots) {
    sum.lots[date].quantity = sum_within_range(sum.lots[date].quantity, lot.quantity, symbol);
    add(sum.lots[date].cost, lot.cost);
  }
}

bool agrees_in_cost(const HeldPosition& ours, const HeldPosition& theirs, const Rules& rules) {
  return !theirs.cost ||
         std::ranges::any_of(std::array{ours.cost, ours.cost_with_fees},
                             [&](const std::optional<Decimal>& own) {
                               return abs(abs(own.value_or(0)) - abs(theirs.cost.value_or(0))) <= rules.cash;
                             });
}

bool agrees_in_lots(const HeldPosition& ours, const HeldPosition& theirs, const Rules& rules) {
  return theirs.lots.empty() || ours.lots.empty() ||
         std::ranges::equal(ours.lots, theirs.lots, [&](const auto& our, const auto& their) {
           return our.first == their.first &&
                  rules.quantity.allows(our.second.quantity, their.second.quantity);
         });
}

/// As splits are: n for 1, 1 for n, or in small numbers such as 3 for 2.
std::optional<Ratio> split_between(Decimal ours, Decimal theirs) {
  constexpr int kLargest = 50;
  constexpr int kLargestOfTwo = 5;
  if (ours == 0 || theirs == 0 || (ours < 0) != (theirs < 0)) return std::nullopt;
  for (int low = 1; low < kLargestOfTwo; ++low) {
    for (int high = low + 1; high <= (low == 1 ? kLargest : kLargestOfTwo); ++high) {
      if (std::gcd(low, high) != 1) continue;
      if (try_scale(abs(ours), high, low) == abs(theirs)) return Ratio{high, low};
      if (try_scale(abs(theirs), high, low) == abs(ours)) return Ratio{low, high};
    }
  }
  return std::nullopt;
}

/// Whether a split before some of our lots were opened would give their quantity too.
bool fits_an_earlier_split(const HeldPosition& ours, Decimal theirs) {
  Decimal held = 0;
  return std::ranges::any_of(ours.lots, [&](const auto& lot) {
    const Decimal then = std::exchange(held, held + lot.second.quantity);
    return split_between(then, theirs - (ours.quantity - then)).has_value();
  });
}

/// A split is the same in every account. Differences that are not, as a transfer leaves, are something else.
void doubt_uneven_splits(std::vector<Break>& breaks) {
  std::map<std::string, std::set<std::optional<std::pair<Decimal, Decimal>>>> ratios;
  for (const Break& found : breaks) {
    if (found.unexplained_quantity == Decimal()) continue;
    const auto ratio = split_between(found.ours.quantity.value_or(0), found.theirs.quantity.value_or(0));
    ratios[found.symbol].insert(ratio ? std::optional(std::pair(ratio->new_shares, ratio->old_shares))
                                      : std::nullopt);
  }
  for (Break& found : breaks) {
    const auto& seen = ratios[found.symbol];
    if (seen.size() > 1) give_cause(found, Break::Cause::kNone, {});
  }
}

/// What settling a trade break their way would add to our position in its book.
Decimal quantity_at_stake(const Break& found) {
  const bool is_turned = std::ranges::count(found.fields, Break::Field::kSide) > 0;
  const bool is_elsewhere = std::ranges::count(found.fields, Break::Field::kAccount) > 0;
  const Decimal theirs = is_elsewhere ? 0 : found.theirs.quantity.value_or(0);
  const Decimal gap = (is_turned ? -theirs : theirs) - found.ours.quantity.value_or(0);
  return found.side == Side::kNone ? 0 : found.side == Side::kSell ? -gap : gap;
}

void explain(Break& found, std::span<const Break* const> trade_breaks) {
  Decimal left = found.theirs.quantity.value_or(0) - found.ours.quantity.value_or(0);
  for (const Break* open : trade_breaks) {
    // An event that names no quantity acts on all that is held.
    const bool ends_all = open->side == Side::kNone && open->action == Action::kExpire &&
                          open->kind == Break::Kind::kOnlyTheirs;
    const Decimal held = found.ours.quantity.value_or(0);
    const Decimal ended = open->theirs.quantity.value_or(abs(held));
    const bool is_elsewhere =
        open->account != found.account && !found.account.empty() && !open->account.empty();
    const Decimal moved =
        open->side == Side::kSell ? -open->theirs.quantity.value_or(0) : open->theirs.quantity.value_or(0);
    const Decimal at_stake = is_elsewhere ? moved
                             : !ends_all  ? quantity_at_stake(*open)
                             : held < 0   ? ended
                                          : -ended;
    if (at_stake == 0 && open->action == Action::kNew && found.fields != std::vector{Break::Field::kCost})
      continue;
    left = sum_within_range(left, -at_stake, found.symbol);
    found.explained_by.push_back((open->ours.ids.empty() ? open->theirs : open->ours).ids.front());
  }
  found.unexplained_quantity = left;
}

}  // namespace

HeldPositions positions_held(const Core& core) {
  HeldPositions positions;
  for_each_unmatched(core, {}, [&](Seq /*seq*/, const Lot& lot) {
    const KeyId book = book_of(lot, core.daily());
    const BookKey key = core.daily().keys[book];
    const Decimal sign = lot.side == Side::kBuy ? 1 : -1;
    const Decimal worth = lot.closing || !worth_is_in_range(lot.quantity, {lot.price, lot.multiplier})
                              ? 0
                              : cost(lot.quantity, {lot.price, lot.multiplier});
    HeldPosition one{sign < 0 ? -lot.quantity : lot.quantity, sign < 0 ? -worth : worth};
    one.cost_with_fees = one.cost.value_or(0) + lot.fee;
    if (!core.ledger().terms.pooled(book))
      one.lots[date_from(core.daily()[lot.slot].date)] = {one.quantity, one.cost};
    add_position(positions[{std::string(key.account), std::string(key.symbol), std::string(key.currency)}],
                 one, key.symbol);
  });
  return positions;
}

Reconciliation reconcile_positions(const HeldPositions& ours, const HeldPositions& theirs, Rules rules,
                                   const PositionContext& context) {
  const auto common = [&](const auto& entry) {
    return common_book(rules, {entry.first[0], entry.first[1], entry.first[2]});
  };
  for (const HeldPositions* side : {&ours, &theirs}) {
    if (side->empty()) continue;
    rules.has_account &=
        std::ranges::any_of(*side, [&](const auto& entry) { return common(entry).account != "default"; });
    rules.has_currency &=
        std::ranges::any_of(*side, [&](const auto& entry) { return !common(entry).currency.empty(); });
  }
  std::map<BookKey, std::array<HeldPosition, 2>> books;
  for (const std::size_t side : {0U, 1U}) {
    for (const auto& entry : side == 0 ? ours : theirs) {
      if (side == 1 || context.counterparty == nullptr || context.counterparty->has(entry.first[0]))
        add_position(books[compared_book(rules, common(entry))][side], entry.second, entry.first[1]);
    }
  }
  std::map<BookKey, std::vector<const Break*>> trade_breaks;
  for (const Break& open : context.trade_breaks) {
    const BookKey key = compared_book(rules, {open.account, open.symbol, open.currency});
    trade_breaks[key].push_back(&open);
    const bool moves = std::ranges::count(open.fields, Break::Field::kAccount) > 0 && !open.fixes.empty();
    if (moves) trade_breaks[{open.fixes.front().account, key.symbol, key.currency}].push_back(&open);
  }
  Reconciliation result;
  for (const auto& [key, sides] : books) {
    const auto& [our, their] = sides;
    Break found;
    if (!rules.quantity.allows(our.quantity, their.quantity)) found.fields = {Break::Field::kQuantity};
    if (found.fields.empty() && !agrees_in_cost(our, their, rules))
      found.fields.push_back(Break::Field::kCost);
    if (our.quantity == their.quantity && !agrees_in_lots(our, their, rules))
      found.fields.push_back(Break::Field::kLots);
    if (found.fields.empty()) {
      ++result.pairs_by_pass[static_cast<std::size_t>(Pass::kOneToOne)];
      continue;
    }
    if ((our.quantity == 0) != (their.quantity == 0)) {
      found.kind = our.quantity == 0 ? Break::Kind::kOnlyTheirs : Break::Kind::kOnlyOurs;
      found.fields.clear();
    }
    found.account = key.account;
    found.symbol = key.symbol;
    found.currency = key.currency;
    found.ours.quantity = our.quantity;
    found.theirs.quantity = their.quantity;
    found.ours_cost = their.cost ? our.cost : std::nullopt;
    found.theirs_cost = their.cost;
    explain(found, trade_breaks[key]);
    if (const auto ratio = split_between(our.quantity, their.quantity);
        ratio && found.explained_by.empty() && agrees_in_cost(our, their, rules) &&
        !fits_an_earlier_split(our, their.quantity)) {
      // With no date given, the latest lot's shows when it can have been at the earliest.
      const auto day = context.day || our.lots.empty()
                           ? context.day
                           : std::optional<Time>(our.lots.rbegin()->first + std::chrono::days(1));
      give_cause(found, Break::Cause::kMissedSplit,
                 {{.action = Action::kSplit,
                   .time = day,
                   .account = found.account,
                   .symbol = found.symbol,
                   .ratio = ratio}});
    }
    result.breaks.push_back(std::move(found));
  }
  doubt_uneven_splits(result.breaks);
  return result;
}

Reconciliation reconcile(const Holdings& ours, const Holdings& theirs, Rules rules) {
  std::array<HeldPositions, 2> sides;
  for (const std::size_t side : {0U, 1U}) {
    for (const auto& [book, total] : side == 0 ? ours : theirs) {
      const auto quantity = total.to_decimal();
      if (!quantity) throw InputError("the position in " + in_quotes(book[1]) + " is too large to compare");
      sides[side][book].quantity = *quantity;
    }
  }
  return reconcile_positions(sides[0], sides[1], std::move(rules));
}

}  // namespace deltamatch
