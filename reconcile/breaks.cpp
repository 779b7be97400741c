#include "reconcile/breaks.hpp"

#include <algorithm>
#include <map>

#include "reconcile/acts.hpp"
#include "reconcile/break_text.hpp"

namespace deltamatch {
namespace {

/// Returns the sum of the fills, of which there are some.
Fill fill_leg(Fills fills, Comparison::Leg& leg) {
  for (const Fill* fill : fills) {
    leg.ids.emplace_back(fill->id);
    leg.rows.push_back(fill->seq);
  }
  const Fill sum = sum_of(fills).value();
  leg.quantity = sum.quantity;
  leg.price = sum.price;
  if (sum.has_fee) leg.fee = sum.fee;
  return sum;
}

/// Returns the sums of our fills and of theirs.
std::array<Fill, 2> describe(const Outcome& outcome, Comparison& compared) {
  const Fill& lead = *(outcome.ours.empty() ? outcome.theirs : outcome.ours).front();
  const Fill& other = outcome.theirs.empty() ? lead : *outcome.theirs.front();
  // Where one side lacks a column, the other's says more.
  compared.account = (lead.book->account == "default" ? other : lead).book->account;
  compared.symbol = lead.book->symbol;
  compared.currency = (lead.book->currency.empty() ? other : lead).book->currency;
  compared.side = lead.side;
  compared.trade_date = date_from(lead.date);
  compared.time = time_from(lead.time);
  compared.seq = lead.seq;
  return {outcome.ours.empty() ? Fill() : fill_leg(outcome.ours, compared.ours),
          outcome.theirs.empty() ? Fill() : fill_leg(outcome.theirs, compared.theirs)};
}

}  // namespace

Decimal Tolerance::around(Decimal ours) const {
  return relative == 0 ? absolute : std::max(absolute, scale(abs(ours), relative, 1));
}

std::vector<Break::Field> fields_in(unsigned differs) {
  std::vector<Break::Field> fields;
  for (unsigned field = 0; differs >> field != 0; ++field) {
    if ((differs >> field & 1) != 0) fields.push_back(static_cast<Break::Field>(field));
  }
  return fields;
}

Break break_of(const Outcome& outcome) {
  Break found;
  describe(outcome, found);
  if (outcome.differs == 0)
    found.kind = outcome.ours.empty() ? Break::Kind::kOnlyTheirs : Break::Kind::kOnlyOurs;
  found.fields = fields_in(outcome.differs);
  return found;
}

Pair pair_of(const Outcome& outcome) {
  Pair pair;
  const auto [our, their] = describe(outcome, pair);
  pair.pass = outcome.pass;
  pair.quantity_difference = their.quantity - our.quantity;
  pair.price_difference = their.price - our.price;
  if (our.has_fee && their.has_fee) pair.fee_difference = their.fee - our.fee;
  const Quote gap{pair.price_difference, our.multiplier == 1 ? their.multiplier : our.multiplier};
  if (pair.price_difference != 0 && worth_is_in_range(our.quantity, gap))
    pair.cash_difference = cost(our.quantity, gap);
  return pair;
}

bool precedes_in_table(const Comparison& left, const Comparison& right) {
  const auto place = [](const Comparison& one) {
    return std::tuple(std::tie(one.account, one.symbol, one.currency, one.side, one.trade_date),
                      one.ours.rows.empty(), one.time, one.seq);
  };
  return place(left) < place(right);
}

void sort_for_table(std::vector<Break>& breaks) {
  // A break is large, so each is moved only once.
  std::vector<Break*> order;
  order.reserve(breaks.size());
  for (Break& found : breaks) order.push_back(&found);
  std::ranges::sort(order,
                    [](const Break* left, const Break* right) { return precedes_in_table(*left, *right); });
  std::vector<Break> sorted;
  sorted.reserve(breaks.size());
  for (Break* found : order) sorted.push_back(std::move(*found));
  breaks = std::move(sorted);
}

bool Counterparty::has(std::string_view account) const {
  const std::string_view common = common_book(rules, {account, "", ""}).account;
  return std::ranges::any_of(accounts, [&](const std::string& pattern) {
    return selects(pattern, account) || selects(pattern, common);
  });
}

bool SignOff::has(std::string_view account) const {
  return accounts.empty() || account.empty() ||
         std::ranges::any_of(accounts, [&](const std::string& pattern) { return selects(pattern, account); });
}

bool shows_the_same(const Break& left, const Break& right) {
  return left.age == right.age && cells_of(left) == cells_of(right) &&
         later_cells_of(left) == later_cells_of(right);
}

std::vector<BreakChange> changes_between(const std::vector<Break>& before, const std::vector<Break>& after) {
  std::map<Seq, BreakChange> by_seq;
  for (const Break& one : before) by_seq[one.seq].before = one;
  for (const Break& one : after) by_seq[one.seq].after = one;
  std::vector<BreakChange> changes;
  for (auto& [seq, change] : by_seq) {
    if (!change.before || !change.after || !shows_the_same(*change.before, *change.after))
      changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace deltamatch
